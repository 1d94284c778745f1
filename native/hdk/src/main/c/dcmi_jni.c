/* The native methods of io.ascenddra.hdk.Dcmi: each makes one DCMI call and unpacks the reply. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "jni_calls.h"

METHOD(jlong, load, jstring path) {
    const char *file = (*env)->GetStringUTFChars(env, path, NULL);
    if (!file) {
        return 0;
    }
    /* Lazy binding, because Huawei's libraries may have undefined symbols that they never use. */
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    (*env)->ReleaseStringUTFChars(env, path, file);
    if (!library) {
        char reason[1024];
        (void)snprintf(reason, sizeof reason, "%s", dlerror());
        jclass type = (*env)->FindClass(env, EXCEPTION);
        if (type) {
            (*env)->ThrowNew(env, type, reason);
        }
    }
    /* cppcheck-suppress resourceLeak */
    return (jlong)(intptr_t)library;
}

METHOD(jboolean, init, jlong library) {
    int code = TRY(dcmi_init, );
    bool v2 = code == DCMI_ERR_CODE_NOT_SUPPORT;
    (void)(v2 ? CALL(dcmiv2_init, ) : succeeded(env, "dcmi_init", code));
    return v2;
}

METHOD(jbyteArray, driverVersion, jlong library, jboolean v2) {
    char version[DCMI_VERSION_LEN] = {0};
    if (!(v2 ? CALL(dcmiv2_get_driver_version, version, sizeof version)
             : CALL(dcmi_get_driver_version, version, sizeof version))) {
        return NULL;
    }
    return text(env, version, sizeof version);
}

METHOD(jintArray, cards, jlong library, jboolean v2) {
    int count = 0;
    int cards[DCMI_MAX_CARDS] = {0};
    if (!(v2 ? CALL(dcmiv2_get_device_list, cards, &count, DCMI_MAX_CARDS)
             : CALL(dcmi_get_card_list, &count, cards, DCMI_MAX_CARDS))) {
        return NULL;
    }
    return integers(env, cards, (uint32_t)count, DCMI_MAX_CARDS);
}

METHOD(jint, chipsInCard, jlong library, jint card) {
    int count = 0;
    int mcu = 0;
    int cpu = 0;
    CALL(dcmi_get_device_id_in_card, card, &count, &mcu, &cpu);
    return count;
}

METHOD(jint, logicId, jlong library, jint card, jint device) {
    int logic = 0;
    CALL(dcmi_get_device_logic_id, &logic, card, device);
    return logic;
}

METHOD(jint, physicalId, jlong library, jint logic, jboolean v2) {
    unsigned physical = 0;
    (void)(v2 ? CALL(dcmiv2_get_chip_phy_id_by_dev_id, logic, &physical)
              : CALL(dcmi_get_device_phyid_from_logicid, (unsigned)logic, &physical));
    return (jint)physical;
}

METHOD(jbyteArray, chipInfo, jlong library, jint card, jint device, jintArray ai_cores) {
    union {
        struct dcmi_chip_info_v2 v2;
        struct dcmi_chip_info v1; /* the start of v2 */
    } info = {0};
    bool known = device == V2_DEVICE
                     ? CALL(dcmiv2_get_device_chip_info, card, &info.v2)
                     : TRY(dcmi_get_device_chip_info_v2, card, device, &info.v2) == DCMI_OK ||
                           CALL(dcmi_get_device_chip_info, card, device, &info.v1);
    if (!known) {
        return NULL;
    }
    store(env, ai_cores, info.v1.aicore_cnt);
    return text(env, info.v1.chip_name, sizeof info.v1.chip_name);
}

METHOD(jint, boardId, jlong library, jint card, jint device) {
    struct dcmi_board_info info = {0};
    ON_CHIP(dcmi_get_device_board_info, dcmiv2_get_device_board_info, &info);
    return (jint)info.board_id;
}

METHOD(jintArray, dieId, jlong library, jint card, jint device) {
    struct dcmi_die_id id = {0};
    uint32_t words = sizeof id.soc_die / sizeof id.soc_die[0];
    if (!ON_CHIP(dcmi_get_device_die_v2, dcmiv2_get_device_die_id,
                 device == V2_DEVICE ? DDIE : VDIE, &id)) {
        return NULL;
    }
    return integers(env, id.soc_die, words, words);
}

METHOD(jbyteArray, roceAddress, jlong library, jint card, jint device, jboolean version6) {
    struct dcmi_ip_addr ip = {.ip_type = version6 ? DCMI_IPADDR_TYPE_V6 : DCMI_IPADDR_TYPE_V4};
    struct dcmi_ip_addr mask = {0};
    if (!CALL(dcmi_get_device_ip, card, device, DCMI_ROCE_PORT, 0, &ip, &mask)) {
        return NULL;
    }
    return bytes(env, ip.address, version6 ? sizeof ip.address : 4);
}

METHOD(jintArray, pciAddress, jlong library, jint card, jint device) {
    struct dcmi_pcie_info_all info = {0};
    if (!ON_CHIP(dcmi_get_device_pcie_info_v2, dcmiv2_get_device_pcie_info, &info)) {
        return NULL;
    }
    uint32_t parts[] = {(uint32_t)info.domain, info.bdf_busid, info.bdf_deviceid, info.bdf_funcid};
    return integers(env, parts, 4, 4);
}

METHOD(jlongArray, hbmUse, jlong library, jint card, jint device) {
    struct dcmi_hbm_info info = {0};
    if (!ON_CHIP(dcmi_get_device_hbm_info, dcmiv2_get_device_hbm_info, &info)) {
        return NULL;
    }
    return pair(env, info.memory_size, info.memory_usage);
}

METHOD(jlongArray, ddrUse, jlong library, jint card, jint device) {
    struct dcmi_get_memory_info_stru info = {0};
    if (!CALL(dcmi_get_device_memory_info_v3, card, device, &info)) {
        return NULL;
    }
    return pair(env, info.memory_size, info.memory_size - info.memory_available);
}

METHOD(jint, utilisation, jlong library, jint card, jint device) {
    unsigned percent = 0;
    ON_CHIP(dcmi_get_device_utilization_rate, dcmiv2_get_device_utilization_rate,
            DCMI_UTILIZATION_RATE_AICORE, &percent);
    return (jint)percent;
}

METHOD(jint, temperature, jlong library, jint card, jint device) {
    int celsius = 0;
    ON_CHIP(dcmi_get_device_temperature, dcmiv2_get_device_temperature, &celsius);
    return celsius;
}

METHOD(jint, chipPower, jlong library, jint card, jint device) {
    int deciwatts = 0;
    ON_CHIP(dcmi_get_device_power_info, dcmiv2_get_device_power_info, &deciwatts);
    return deciwatts;
}

METHOD(jint, cardPower, jlong library, jint card) {
    int deciwatts = 0;
    CALL(dcmi_mcu_get_power_info, card, &deciwatts);
    return deciwatts;
}

METHOD(jlongArray, vnpuActivity, jlong library, jint card, jint device, jint id) {
    struct dcmi_vdev_query_stru query = {.vdev_id = (uint32_t)id};
    unsigned size = sizeof query;
    if (!CALL(dcmi_get_device_info, card, device, DCMI_MAIN_CMD_VDEV_MNG,
              DCMI_VMNG_SUB_CMD_GET_VDEV_ACTIVITY, &query, &size)) {
        return NULL;
    }
    const struct dcmi_computing_resource *load = &query.query_info.computing;
    return pair(env, load->vdev_aicore_utilization,
                load->vdev_memory_total - load->vdev_memory_free);
}

METHOD(jint, topology, jlong library, jint card, jint device, jint other_card, jint other_device) {
    int type = 0;
    (void)(device == V2_DEVICE ? CALL(dcmiv2_get_topo_info_by_device_id, card, other_card, &type)
                               : CALL(dcmi_get_topo_info_by_device_id, card, device, other_card,
                                      other_device, &type));
    return type;
}

METHOD(jint, health, jlong library, jint card, jint device) {
    unsigned health = 0;
    ON_CHIP(dcmi_get_device_health, dcmiv2_get_device_health, &health);
    return (jint)health;
}

METHOD(jintArray, faultCodes, jlong library, jint card, jint device) {
    int count = 0;
    unsigned codes[DCMI_MAX_ERROR_CODES] = {0};
    if (!ON_CHIP(dcmi_get_device_errorcode_v2, dcmiv2_get_device_error_code_list, &count, codes,
                 DCMI_MAX_ERROR_CODES)) {
        return NULL;
    }
    return integers(env, codes, (uint32_t)count, DCMI_MAX_ERROR_CODES);
}

enum { FAULT_WORDS = 4 };
static int fault_pipe = -1;

/* Never blocks the library's thread. If the pipe is full, polling still finds the fault. */
static void on_fault(struct dcmi_event *event) {
    const struct dcmi_dms_fault_event *fault = &event->event_t;
    uint32_t words[FAULT_WORDS] = {fault->deviceid, fault->event_id, fault->severity,
                                   fault->assertion};
    while (event->type == DCMI_EVENT_FAULT && write(fault_pipe, words, sizeof words) < 0 &&
           errno == EINTR) {
    }
}

METHOD(jint, openFaultPipe, __attribute__((unused)) jlong library) {
    int ends[2] = {-1, -1};
    if (succeeded(env, "pipe2", pipe2(ends, O_CLOEXEC) == 0 ? DCMI_OK : errno)) {
        (void)fcntl(ends[1], F_SETFL, O_NONBLOCK);
        fault_pipe = ends[1];
    }
    return ends[0];
}

METHOD(void, subscribe, jlong library, jboolean v2) {
    struct dcmi_event_filter all = {0};
    (void)(v2 ? CALL(dcmiv2_subscribe_fault_event, -1, all, on_fault)
              : CALL(dcmi_subscribe_fault_event, -1, -1, all, on_fault));
}

METHOD(jintArray, nextFault, jint pipe) {
    uint32_t words[FAULT_WORDS];
    while (read(pipe, words, sizeof words) != sizeof words) {
        if (errno != EINTR && !succeeded(env, "read", errno)) {
            return NULL;
        }
    }
    return integers(env, words, FAULT_WORDS, FAULT_WORDS);
}

METHOD(jint, shareFlag, jlong library, jint card, jint device) {
    int flag = 0;
    ON_CHIP(dcmi_get_device_share_enable, dcmiv2_get_device_share_enable, (void *)&flag);
    return flag;
}

METHOD(void, setShareFlag, jlong library, jint card, jint device, jint flag) {
    ON_CHIP(dcmi_set_device_share_enable, dcmiv2_set_device_share_enable, flag);
}

METHOD(jint, multiDiePolicy, jlong library) {
    enum dcmi_multi_die_policy policy = DCMI_MULTI_DIE_TOGETHER;
    CALL(dcmi_get_multi_die_policy, &policy);
    return (jint)policy;
}

METHOD(void, setMultiDiePolicy, jlong library, jint policy) {
    CALL(dcmi_set_multi_die_policy, (enum dcmi_multi_die_policy)policy);
}

METHOD(jint, vnpuMode, jlong library) {
    int mode = 0;
    CALL(dcmi_get_vdevice_mode, &mode);
    return mode;
}

METHOD(jint, workMode, jlong library, jint card) {
    unsigned char mode = 0;
    CALL(dcmi_get_npu_work_mode, card, &mode);
    return mode;
}

METHOD(jintArray, vnpuIds, jlong library, jint card, jint device) {
    struct dcmi_soc_total_resource total = {0};
    unsigned size = sizeof total;
    if (!CALL(dcmi_get_device_info, card, device, DCMI_MAIN_CMD_VDEV_MNG,
              DCMI_VMNG_SUB_CMD_GET_TOTAL_RESOURCE, &total, &size)) {
        return NULL;
    }
    uint32_t count = total.vdev_num == UINT32_MAX ? 0 : total.vdev_num; /* all ones: not filled */
    return integers(env, total.vdev_id, count, DCMI_MAX_VDEVS);
}

METHOD(jbyteArray, vnpuInfo, jlong library, jint card, jint device, jint id, jintArray group) {
    struct dcmi_vdev_query_stru query = {.vdev_id = (uint32_t)id};
    unsigned size = sizeof query;
    if (!CALL(dcmi_get_device_info, card, device, DCMI_MAIN_CMD_VDEV_MNG,
              DCMI_VMNG_SUB_CMD_GET_VDEV_RESOURCE, &query, &size)) {
        return NULL;
    }
    store(env, group, query.query_info.base.vfg_id);
    return text(env, query.query_info.name, sizeof query.query_info.name);
}

METHOD(void, createVnpu, jlong library, jint card, jint device, jint id, jstring name, jint group) {
    struct dcmi_create_vdev_res_stru request = {.vdev_id = (uint32_t)id, .vfg_id = (uint32_t)group};
    struct dcmi_create_vdev_out out = {0};
    const char *template = (*env)->GetStringUTFChars(env, name, NULL);
    if (template) {
        (void)snprintf(request.template_name, sizeof request.template_name, "%s", template);
        (*env)->ReleaseStringUTFChars(env, name, template);
        CALL(dcmi_create_vdevice, card, device, &request, &out);
    }
}

METHOD(void, destroyVnpu, jlong library, jint card, jint device, jint id) {
    CALL(dcmi_set_destroy_vdevice, card, device, (unsigned)id);
}
