# make [ARCH=x86_64|aarch64]   builds everything under target/$(ARCH)
# make check [ONLY=word]       runs the tests, plain and under the sanitizers
# make check-threads, make fuzz  the slower checks
# make bench [ONLY=word]       measures the shim on the simulator
# make lint, make format       need the packages of debian-packages.txt

HOST_ARCH := $(shell uname -m)
ARCH ?= $(HOST_ARCH)
ifeq ($(filter $(ARCH),x86_64 aarch64),)
$(error ARCH is '$(ARCH)'; use x86_64 or aarch64)
endif
CC := $(if $(filter $(ARCH),$(HOST_ARCH)),gcc,$(ARCH)-linux-gnu-gcc)
OUT := target/$(ARCH)

CPPFLAGS := -D_GNU_SOURCE -Iinclude -I.
CFLAGS := -std=c11 -O2 -g -fPIC -Wall -Wextra -Werror -Wshadow
ifdef SANITIZER
OUT := $(OUT)/$(SANITIZER)
CFLAGS += -O1 -fsanitize=$(SANITIZER:address=address,undefined) -fno-sanitize-recover=all
# Where addresses are widely randomised, gcc 12's sanitizers now and then crash a PIE as it starts.
PROGRAM_FLAGS := -no-pie
endif
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j2)
COMPILE = $(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
LINK = $(CC) $(CFLAGS) -o $@ -Wl,--no-as-needed $(filter %.o %.so,$^) $(LDFLAGS)
LINK_LIBRARY = $(LINK) -shared -Wl,-soname,$(@F) -Wl,-z,defs

objects = $(patsubst %.c,$(OUT)/obj/%.o,$(wildcard $(1)))

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all check check-cycles lint format clean
all:

$(OUT)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

JAVA_HOME ?= $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
HDK_OBJECTS := $(call objects,hdk/src/main/c/*.c)
all: $(if $(HDK_OBJECTS),$(OUT)/lib/libascend_dra_hdk.so)
$(HDK_OBJECTS): CPPFLAGS += -isystem $(JAVA_HOME)/include -isystem $(JAVA_HOME)/include/linux
$(OUT)/lib/libascend_dra_hdk.so: $(HDK_OBJECTS)
	@mkdir -p $(@D)
	$(LINK_LIBRARY) -ldl

PROGRAMS += $(OUT)/lib/ascend-dra-bandwidth
PRODUCTS += $(OUT)/lib/ascend-dra-bandwidth
$(OUT)/lib/ascend-dra-bandwidth: $(call objects,hdk/src/main/c/bandwidth/*.c)
$(OUT)/lib/ascend-dra-bandwidth: private LDFLAGS += -ldl

# Each part names its prerequisites, and adds its files to LIBRARIES, PROGRAMS and PRODUCTS.
include simulator/rules.mk npu-burn/rules.mk shim/rules.mk test/rules.mk bench/rules.mk

all: $(PRODUCTS)

$(LIBRARIES): exports.map
	@mkdir -p $(@D)
	$(LINK_LIBRARY) -Wl,--version-script=exports.map

$(PROGRAMS):
	@mkdir -p $(@D)
	$(LINK) $(PROGRAM_FLAGS)

C_FILES = $(shell find . -name target -prune -o -name '*.[ch]' -print | sort)

# The shim and the simulator define the same vendor symbols, so each is checked separately.
SHIM_MODULES := $(wildcard shim/*.[ch])
SIMULATOR_MODULES := $(filter-out simulator/test/%,$(wildcard simulator/*/*.[ch]))

check-cycles: $(call objects,$(filter %.c,$(SHIM_MODULES) $(SIMULATOR_MODULES)))
	@./check-cycles.sh $(OUT)/obj $(SHIM_MODULES)
	@./check-cycles.sh $(OUT)/obj $(SIMULATOR_MODULES)

lint: check-cycles
	clang-format --dry-run --Werror $(C_FILES)
	cppcheck --quiet --error-exitcode=1 --std=c11 --library=posix --inline-suppr \
	    --suppress=readdirCalled \
	    --enable=warning,performance,portability $(CPPFLAGS) -DEMULATOR='""' \
	    $(filter %.c,$(C_FILES))

format:
	clang-format -i $(C_FILES)

clean:
	rm -rf $(OUT)

-include $(shell find $(OUT)/obj -name '*.d' 2>/dev/null)
