SHIM := $(OUT)/lib/libascend_dra_shim.so
# The same shim, but looking for /dev and /run under the working folder.
TEST_SHIM := $(OUT)/test/libascend_dra_shim.so
SHIM_OBJECTS := $(call objects,shim/*.c)
TEST_CONTAINER_OBJECT := $(OUT)/obj/shim/container-for-tests.o
OLD_LIBDL := $(OUT)/obj/shim/link/old_libdl.so
FIRST_GLIBC_x86_64 := GLIBC_2.2.5
FIRST_GLIBC_aarch64 := GLIBC_2.17

PRODUCTS += $(SHIM)
$(SHIM): $(SHIM_OBJECTS)
$(TEST_SHIM): $(filter-out %/container.o,$(SHIM_OBJECTS)) $(TEST_CONTAINER_OBJECT)
$(SHIM) $(TEST_SHIM): $(OLD_LIBDL)
# Before glibc 2.34, the thread functions in libc do nothing unless libpthread is loaded.
$(SHIM) $(TEST_SHIM): private LDFLAGS += -l:libpthread.so.0 -Wl,-z,nodelete
LIBRARIES += $(SHIM) $(TEST_SHIM)

$(TEST_CONTAINER_OBJECT): shim/container.c
	@mkdir -p $(@D)
	$(COMPILE) -DSHIM_ROOT='"."'

$(OLD_LIBDL): shim/link/old_libdl.c
	@mkdir -p $(@D)
	echo '$(FIRST_GLIBC_$(ARCH)) { global: dlopen; dlsym; local: *; };' >$@.map
	$(CC) -shared -fPIC -nostdlib -o $@ $< -Wl,-soname,libdl.so.2,--version-script=$@.map
