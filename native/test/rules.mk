PUPPET := $(OUT)/test/puppet
TESTS := $(OUT)/test/tests
TALLY := target/$(ARCH)/test/tally

$(PUPPET): $(call objects,test/puppet_main.c)
$(TESTS): $(call objects,test/harness.c test/places.c test/puppet.c */test/*.c shim/quota.c)
PROGRAMS += $(PUPPET) $(TESTS)

ifneq ($(ARCH),$(HOST_ARCH))
EMULATOR := qemu-$(ARCH) -L /usr/$(ARCH)-linux-gnu
endif
$(OUT)/obj/test/places.o: CPPFLAGS += -DEMULATOR='"$(EMULATOR)"'

.PHONY: run-tests
run-tests: $(PRODUCTS) $(TEST_SHIM) $(PUPPET) $(TESTS)
	ASAN_OPTIONS=detect_leaks=0 $(EMULATOR) $(TESTS) $(OUT) target/$(ARCH) $(TALLY) $(ONLY)

# The sanitizers do not run under qemu-user.
check:
	@rm -f $(TALLY)
	@$(MAKE) -s $(JOBS) run-tests
	@$(if $(EMULATOR),,$(MAKE) -s $(JOBS) run-tests SANITIZED=yes)
	@cat $(TALLY)
	@grep -q '^[1-9][0-9]* passed, 0 failed' $(TALLY)
