SIMULATOR := $(OUT)/simulator
DRIVER := $(SIMULATOR)/driver
MODEL_OBJECTS := $(call objects,simulator/model/*.c)
CALLER_OBJECTS := $(MODEL_OBJECTS) $(call objects,simulator/driver/caller.c)
EMPTY_OBJECT := $(call objects,simulator/driver/empty.c)

LIBDCMI := $(DRIVER)/lib64/driver/libdcmi.so
LIBHAL := $(DRIVER)/lib64/driver/libascend_hal.so
EMPTY_SIBLINGS := $(addprefix $(DRIVER)/lib64/,\
    common/libc_sec.so common/libmmpa.so driver/libdrvdsmi_host.so)
DRIVER_TOOLS := $(DRIVER)/tools/npu-smi $(DRIVER)/tools/hccn_tool

PRODUCTS += $(SIMULATOR)/bin/ascend-sim $(DRIVER_TOOLS) $(DRIVER)/include/dcmi.h

# Like the vendor's files, these have no RUNPATH: their user must put them on the loader's path.
$(EMPTY_SIBLINGS): $(EMPTY_OBJECT)
$(LIBHAL): $(CALLER_OBJECTS) $(call objects,simulator/driver/hal.c simulator/driver/queues.c)
$(LIBDCMI): $(CALLER_OBJECTS) $(call objects,simulator/driver/call.c simulator/driver/dcmi_*.c) \
    $(call objects,simulator/driver/device_info.c simulator/driver/namespaces.c) \
    $(EMPTY_SIBLINGS) $(LIBHAL)
# A preloaded library must not see the calls from one DCMI function to another.
$(LIBDCMI): private LDFLAGS += -Wl,-Bsymbolic
LIBRARIES += $(EMPTY_SIBLINGS) $(LIBHAL) $(LIBDCMI)

$(DRIVER)/tools/npu-smi: $(call objects,simulator/driver/npu_smi.c) $(LIBDCMI)
$(DRIVER)/tools/npu-smi: private LDFLAGS += \
    -Wl,-rpath-link,$(DRIVER)/lib64/driver:$(DRIVER)/lib64/common
$(DRIVER)/tools/hccn_tool: $(call objects,simulator/driver/hccn_tool.c) $(CALLER_OBJECTS)
$(SIMULATOR)/bin/ascend-sim: $(call objects,simulator/ascend-sim/*.c) $(MODEL_OBJECTS)
PROGRAMS += $(DRIVER_TOOLS) $(SIMULATOR)/bin/ascend-sim

$(DRIVER)/include/dcmi.h: include/dcmi.h
	install -D -m 644 $< $@

$(OUT)/obj/simulator/ascend-sim/main.o: $(OUT)/obj/dcmi_calls.inc
$(OUT)/obj/simulator/ascend-sim/main.o: CPPFLAGS += -I$(OUT)/obj
$(OUT)/obj/dcmi_calls.inc: $(wildcard include/dcmi*.h)
	@mkdir -p $(@D)
	sed -n 's/^int \(dcmi[a-z0-9_]*\)(.*/"\1",/p' $^ >$@

# CANN, in both link layouts. Which library holds the acl bodies, and whether libruntime.so binds
# its own calls, decides which of the shim's hooks are reached.
CANN_91 := $(OUT)/workload/cann-9.1/lib64
CANN_92 := $(OUT)/workload/cann-9.2/lib64
ACL_BODIES := $(call objects,simulator/cann/acl_impl*.c)
RT_OBJECTS := $(call objects,$(filter-out simulator/cann/acl_%,$(wildcard simulator/cann/*.c)))
CANN_LIBRARIES := $(foreach layout,$(CANN_91) $(CANN_92),\
    $(patsubst %,$(layout)/lib%.so,ascendcl acl_rt acl_rt_impl runtime))

PRODUCTS += $(CANN_LIBRARIES)
$(CANN_91)/libruntime.so: $(RT_OBJECTS)
$(CANN_91)/libacl_rt_impl.so: $(ACL_BODIES) $(CANN_91)/libruntime.so
$(CANN_92)/libruntime.so: $(RT_OBJECTS) $(ACL_BODIES)
$(CANN_92)/libacl_rt_impl.so: $(call objects,simulator/cann/acl_forward.c) $(CANN_92)/libruntime.so
$(filter %/libacl_rt.so,$(CANN_LIBRARIES)): %/libacl_rt.so: \
    $(call objects,simulator/cann/acl_public.c) %/libacl_rt_impl.so
$(filter %/libascendcl.so,$(CANN_LIBRARIES)): %/libascendcl.so: $(EMPTY_OBJECT) %/libacl_rt.so
$(CANN_LIBRARIES): private LDFLAGS += -Wl,--enable-new-dtags,-rpath,'$$ORIGIN'
$(filter-out $(CANN_91)/libruntime.so,$(CANN_LIBRARIES)): private LDFLAGS += -Wl,-Bsymbolic
LIBRARIES += $(CANN_LIBRARIES)
