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

all: $(SIMULATOR)/bin/ascend-sim $(DRIVER_TOOLS) $(DRIVER)/include/dcmi.h

# Like the vendor's files, these have no RUNPATH: their user must put them on the loader's path.
$(EMPTY_SIBLINGS): $(EMPTY_OBJECT)
$(LIBHAL): $(CALLER_OBJECTS) $(call objects,simulator/driver/hal.c)
$(LIBDCMI): $(CALLER_OBJECTS) $(call objects,simulator/driver/call.c simulator/driver/dcmi_*.c) \
    $(EMPTY_SIBLINGS) $(LIBHAL)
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
$(OUT)/obj/dcmi_calls.inc: include/dcmi.h
	@mkdir -p $(@D)
	sed -n 's/^int \(dcmi_[a-z0-9_]*\)(.*/"\1",/p' $< >$@
