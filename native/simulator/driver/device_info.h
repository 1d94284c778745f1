/* The main commands of dcmi_get_device_info other than those for vNPUs. */
#ifndef SIM_DEVICE_INFO_H
#define SIM_DEVICE_INFO_H

#include "call.h"

void query_super_pod(struct call *call, unsigned sub_cmd, void *buffer, unsigned size);
void query_hccs(struct call *call, unsigned sub_cmd, void *buffer, unsigned size);

#endif
