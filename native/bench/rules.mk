BENCH := $(OUT)/bench/bench
TENANT := $(OUT)/bench/tenant

$(BENCH): $(call objects,$(filter-out %/tenant.c %/rank.c,$(wildcard bench/*.c)) shim/test/shares.c) \
    $(FIXTURES) $(MODEL_OBJECTS)
$(TENANT): $(call objects,bench/tenant.c bench/rank.c) $(CANN_92)/libascendcl.so $(CANN_92)/libacl_rt.so
$(TENANT): private LDFLAGS += -Wl,-rpath-link,$(CANN_92) -lm
PROGRAMS += $(BENCH) $(TENANT)

.PHONY: bench
bench: $(PRODUCTS) $(TEST_SHIM) $(WORKER) $(BENCH) $(TENANT)
	@$(BENCH) $(OUT) $(ONLY)
