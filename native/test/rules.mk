PUPPET := $(OUT)/test/puppet
TESTS := $(OUT)/test/tests
FUZZER := $(OUT)/test/fuzz
FUZZ_RUNS := 300000
TALLY := target/$(ARCH)/test/tally
FIXTURES := $(call objects,test/checks.c test/places.c test/puppet.c)
# What is tested by calling it, and not through a process.
PURE_SOURCES := $(patsubst %,shim/%.c,quota record turns pace) simulator/model/engine.c

$(PUPPET): $(call objects,test/puppet_main.c)
$(TESTS): $(call objects,test/harness.c */test/*.c $(PURE_SOURCES)) $(FIXTURES)
$(FUZZER): $(call objects,shim/fuzz/*.c test/checks.c $(PURE_SOURCES))
PROGRAMS += $(PUPPET) $(TESTS) $(FUZZER)

ifneq ($(ARCH),$(HOST_ARCH))
EMULATOR := qemu-$(ARCH) -L /usr/$(ARCH)-linux-gnu
endif
$(OUT)/obj/test/places.o: CPPFLAGS += -DEMULATOR='"$(EMULATOR)"'

.PHONY: run-tests check-threads run-fuzzer fuzz
run-tests: $(PRODUCTS) $(TEST_SHIM) $(PUPPET) $(TESTS)
	ASAN_OPTIONS=detect_leaks=0 $(EMULATOR) $(TESTS) $(OUT) target/$(ARCH) $(TALLY) $(ONLY)

REPORT = cat $(TALLY) && grep -q '^[1-9][0-9]* passed, 0 failed' $(TALLY)

# The sanitizers do not run under qemu-user.
check:
	@mkdir -p $(dir $(TALLY)) && rm -f $(TALLY)
	@$(MAKE) -s $(JOBS) run-tests
	@$(if $(EMULATOR),,$(MAKE) -s $(JOBS) run-tests SANITIZER=address)
	@$(REPORT)

# gcc 12's thread sanitizer cannot start at all where addresses are widely randomised.
check-threads: TALLY := $(TALLY)-threads
check-threads: all
	@mkdir -p $(dir $(TALLY)) && rm -f $(TALLY)
	@setarch --addr-no-randomize $(MAKE) -s $(JOBS) run-tests SANITIZER=thread TALLY=$(TALLY)
	@$(REPORT)

run-fuzzer: $(FUZZER)
	ASAN_OPTIONS=detect_leaks=0 $(FUZZER) $(FUZZ_RUNS)

fuzz:
	@$(MAKE) -s $(JOBS) run-fuzzer SANITIZER=address
