NPU_BURN := $(OUT)/workload/bin/npu-burn

PRODUCTS += $(NPU_BURN)
$(NPU_BURN): $(call objects,npu-burn/*.c) $(CANN_92)/libascendcl.so $(CANN_92)/libacl_rt.so
# A RUNPATH, unlike an RPATH, lets LD_LIBRARY_PATH choose the other layout.
$(NPU_BURN): private LDFLAGS += -pthread -lm -Wl,-rpath-link,$(CANN_92) \
    -Wl,--enable-new-dtags,-rpath,'$$ORIGIN/../cann-9.2/lib64'
PROGRAMS += $(NPU_BURN)
