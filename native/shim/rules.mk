SHIM := $(OUT)/lib/libascend_dra_shim.so
# The same shim, but looking for /dev and /run under the working folder.
TEST_SHIM := $(OUT)/test/libascend_dra_shim.so
SHIM_OBJECTS := $(call objects,shim/*.c)
TEST_CONTAINER_OBJECT := $(OUT)/obj/shim/container-for-tests.o
OLD_GLIBC := $(OUT)/obj/shim/link/old_libpthread.so
FIRST_GLIBC_x86_64 := GLIBC_2.2.5
FIRST_GLIBC_aarch64 := GLIBC_2.17

PRODUCTS += $(SHIM)
$(SHIM): $(SHIM_OBJECTS)
$(TEST_SHIM): $(filter-out %/container.o,$(SHIM_OBJECTS)) $(TEST_CONTAINER_OBJECT)
$(SHIM) $(TEST_SHIM): $(OLD_GLIBC)
$(SHIM) $(TEST_SHIM): private LDFLAGS += -Wl,-z,nodelete
LIBRARIES += $(SHIM) $(TEST_SHIM)

# A hook must stay in one piece, because outermost.h marks only the piece that it is in.
$(OUT)/obj/shim/hooks.o: CFLAGS += -fno-reorder-blocks-and-partition -fno-partial-inlining -fno-plt

# These fences order the kernel's accesses to files, which the thread sanitizer does not follow.
$(OUT)/obj/shim/lending.o: CFLAGS += $(if $(filter thread,$(SANITIZER)),-Wno-tsan)

# dlsym must end in a tail call, and the sanitizers call it before they have started.
DLSYM_OBJECTS := $(call objects,shim/dlsym.c shim/loader.c)
$(DLSYM_OBJECTS): CFLAGS += -O2 -fno-sanitize=all

$(TEST_CONTAINER_OBJECT): shim/container.c
	@mkdir -p $(@D)
	$(COMPILE) -DSHIM_ROOT='"."'

$(OLD_GLIBC): $(OUT)/obj/%.so: %.c
	@mkdir -p $(@D)
	echo '$(FIRST_GLIBC_$(ARCH)) { global: *pthread_*; };' >$@.map
	$(CC) -shared -fPIC -nostdlib -o $@ $< -Wl,-soname,libpthread.so.0,--version-script=$@.map
