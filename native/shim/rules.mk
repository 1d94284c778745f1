SHIM := $(OUT)/lib/libascend_dra_shim.so
# The same shim, but looking for /dev and /run under the working folder.
TEST_SHIM := $(OUT)/test/libascend_dra_shim.so
SHIM_OBJECTS := $(call objects,shim/*.c)
TEST_CONTAINER_OBJECT := $(OUT)/obj/shim/container-for-tests.o

PRODUCTS += $(SHIM)
$(SHIM): $(SHIM_OBJECTS)
$(TEST_SHIM): $(filter-out %/container.o,$(SHIM_OBJECTS)) $(TEST_CONTAINER_OBJECT)
$(SHIM_OBJECTS) $(TEST_CONTAINER_OBJECT): CPPFLAGS += -include shim/old_glibc.h
# Before glibc 2.34 these two hold functions that have since moved into libc.
$(SHIM) $(TEST_SHIM): private LDFLAGS += -l:libdl.so.2 -l:libpthread.so.0 -Wl,-z,nodelete
LIBRARIES += $(SHIM) $(TEST_SHIM)

$(TEST_CONTAINER_OBJECT): shim/container.c
	@mkdir -p $(@D)
	$(COMPILE) -DSHIM_ROOT='"."'
