WORKER := $(OUT)/test/worker
CONSTRUCTOR := $(OUT)/test/libconstructor.so
HCCL := $(OUT)/test/libhccl.so
TESTS := $(OUT)/test/tests
FUZZER := $(OUT)/test/fuzz
FUZZ_RUNS := 300000
RESULTS := target/$(ARCH)/test/results
FIXTURES := $(call objects,test/checks.c test/environment.c test/worker.c)
# What is tested by calling it, and not through a process.
PURE_SOURCES := $(patsubst %,shim/%.c,key_values quota loans record neighbours probe scheduler lengths batcher meter) simulator/model/engine.c

$(WORKER): $(call objects,test/worker_main.c test/worker_fcntl.c)
$(WORKER): private LDFLAGS += -rdynamic -Wl,--disable-new-dtags,-rpath,'$$ORIGIN'
$(CONSTRUCTOR): $(call objects,test/constructor.c)
$(HCCL): $(call objects,test/hccl.c)
LIBRARIES += $(CONSTRUCTOR) $(HCCL)
$(TESTS): $(call objects,test/harness.c */test/*.c $(PURE_SOURCES)) $(FIXTURES)
$(FUZZER): $(call objects,shim/fuzz/*.c test/checks.c $(PURE_SOURCES))
PROGRAMS += $(WORKER) $(TESTS) $(FUZZER)

ifneq ($(ARCH),$(HOST_ARCH))
EMULATOR := qemu-$(ARCH) -L /usr/$(ARCH)-linux-gnu
endif
$(OUT)/obj/test/environment.o: CPPFLAGS += -DEMULATOR='"$(EMULATOR)"'

.PHONY: run-tests check-threads run-fuzzer fuzz
run-tests: $(PRODUCTS) $(TEST_SHIM) $(WORKER) $(CONSTRUCTOR) $(HCCL) $(TESTS)
	ASAN_OPTIONS=detect_leaks=0 $(EMULATOR) $(TESTS) $(OUT) target/$(ARCH) $(RESULTS) $(ONLY)

REPORT = cat $(RESULTS) && grep -q '^[1-9][0-9]* passed, 0 failed' $(RESULTS)

# The sanitizers do not run under qemu-user.
check:
	@mkdir -p $(dir $(RESULTS)) && rm -f $(RESULTS)
	@$(MAKE) -s $(JOBS) run-tests
	@$(if $(EMULATOR),,$(MAKE) -s $(JOBS) run-tests SANITIZER=address)
	@$(REPORT)

# gcc 12's thread sanitizer cannot start at all where addresses are widely randomised.
check-threads: RESULTS := $(RESULTS)-threads
check-threads: all
	@mkdir -p $(dir $(RESULTS)) && rm -f $(RESULTS)
	@setarch --addr-no-randomize $(MAKE) -s $(JOBS) run-tests SANITIZER=thread RESULTS=$(RESULTS)
	@$(REPORT)

run-fuzzer: $(FUZZER)
	ASAN_OPTIONS=detect_leaks=0 $(FUZZER) $(FUZZ_RUNS)

fuzz:
	@$(MAKE) -s $(JOBS) run-fuzzer SANITIZER=address
