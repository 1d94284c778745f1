/*
 * Physical memory that processes share. A shareable handle carries the block's size, so an import
 * needs no shared state. The card counts the memory only while its exporter holds it.
 */
#include <string.h>
#include <unistd.h>

#include "runtime.h"

enum { PAGE = 4096, SIZE_BITS = 26, COUNT_BITS = 16 };

static int export_handle(void *handle, uint64_t *shared) {
    static _Atomic uint16_t exports;
    uint64_t bytes = block_size(handle);
    if (bytes == 0 || !shared)
        return CANN_INVALID_PARAM;
    *shared = ((uint64_t)getpid() << COUNT_BITS | exports++) << SIZE_BITS | bytes / PAGE;
    return CANN_OK;
}

static int import_handle(uint64_t shared, int32_t device, void **out) {
    int logic_id, code = logic_id_of(device, &logic_id);
    return code == CANN_OK ? block_create(HANDLE, -1, shared % (1 << SIZE_BITS) * PAGE, out) : code;
}

int rtMemExportToShareableHandle(void *handle, uint32_t type, uint64_t flags, uint64_t *shared) {
    (void)type, (void)flags;
    return export_handle(handle, shared);
}

int rtsMemExportToShareableHandle(void *handle, uint32_t type, uint64_t flags, uint64_t *shared) {
    return rtMemExportToShareableHandle(handle, type, flags, shared);
}

/* A fabric handle is longer, and here only its last word varies. */
static size_t word_in(uint32_t type) {
    return type == SHARED_HANDLE_FABRIC ? FABRIC_HANDLE_BYTES / sizeof(uint64_t) - 1 : 0;
}

int rtMemExportToShareableHandleV2(void *handle, uint32_t type, uint64_t flags, void *shared) {
    (void)flags;
    if (!shared)
        return CANN_INVALID_PARAM;
    memset(shared, 0, word_in(type) * sizeof(uint64_t));
    return export_handle(handle, (uint64_t *)shared + word_in(type));
}

int rtMemImportFromShareableHandle(uint64_t shared, int32_t device, void **out) {
    return import_handle(shared, device, out);
}

int rtsMemImportFromShareableHandle(uint64_t shared, int32_t device, void **out) {
    return import_handle(shared, device, out);
}

int rtMemImportFromShareableHandleV2(const void *shared, uint32_t type, uint64_t flags,
                                     int32_t device, void **out) {
    (void)flags;
    return shared ? import_handle(((const uint64_t *)shared)[word_in(type)], device, out)
                  : CANN_INVALID_PARAM;
}
