/*
 * Device memory, and the addresses and handles that refer to it. An address is real but
 * inaccessible address space, so it is reused after a free and faults on host access, as on
 * hardware.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime.h"

struct name {
    struct name *next;
    enum name_kind kind;
    void *value;
    size_t span;
    struct block *block;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct name *names;

static bool is_address_space(enum name_kind kind) {
    return kind == ADDRESS || kind == RESERVATION;
}

static void *allocate(size_t size) {
    void *memory = malloc(size);
    if (!memory)
        abort();
    return memory;
}

static void add_name(enum name_kind kind, void *value, size_t span, struct block *block) {
    struct name *name = allocate(sizeof *name);
    *name = (struct name){names, kind, value, span, block};
    names = name;
    block->references++;
}

/* Only a mapping may be named by an address inside it, and only where `inside` allows. */
static struct name **find(enum name_kind kind, const void *value, bool inside) {
    struct name **link = &names;
    while (*link && ((*link)->kind != kind ||
                     (uintptr_t)value - (uintptr_t)(*link)->value >= (inside ? (*link)->span : 1)))
        link = &(*link)->next;
    return link;
}

int block_create(enum name_kind kind, int logic_id, uint64_t bytes, void **out) {
    if (!out || bytes == 0)
        return CANN_INVALID_PARAM;
    if (logic_id >= 0 && !hal->take_memory(logic_id, bytes))
        return CANN_NO_MEMORY;
    void *range = NULL;
    if (is_address_space(kind))
        /* cppcheck-suppress invalidFunctionArg ; an anonymous mapping has no descriptor */
        range = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED) {
        if (logic_id >= 0)
            hal->return_memory(logic_id, bytes);
        return CANN_NO_MEMORY;
    }
    struct block *block = allocate(sizeof *block);
    *block = (struct block){.logic_id = logic_id, .bytes = bytes};
    *out = range ? range : block;
    pthread_mutex_lock(&lock);
    add_name(kind, *out, bytes, block);
    pthread_mutex_unlock(&lock);
    return CANN_OK;
}

int block_release(enum name_kind kind, void *value) {
    pthread_mutex_lock(&lock);
    struct name **link = find(kind, value, false), *name = *link;
    bool last = name && --name->block->references == 0;
    if (name)
        *link = name->next;
    pthread_mutex_unlock(&lock);
    if (!name)
        return CANN_INVALID_PARAM;
    if (is_address_space(kind))
        munmap(value, name->span);
    if (last && name->block->logic_id >= 0)
        hal->return_memory(name->block->logic_id, name->block->bytes);
    if (last)
        free(name->block);
    free(name);
    return CANN_OK;
}

int block_map(void *address, size_t size, void *handle) {
    pthread_mutex_lock(&lock);
    struct name *name = *find(HANDLE, handle, false);
    bool valid = name && size > 0 && size <= name->block->bytes &&
                 *find(RESERVATION, address, true) && !*find(MAPPING, address, true);
    if (valid)
        add_name(MAPPING, address, size, name->block);
    pthread_mutex_unlock(&lock);
    return valid ? CANN_OK : CANN_INVALID_PARAM;
}

uint64_t block_size(void *handle) {
    pthread_mutex_lock(&lock);
    const struct name *name = *find(HANDLE, handle, false);
    uint64_t bytes = name ? name->block->bytes : 0;
    pthread_mutex_unlock(&lock);
    return bytes;
}

int block_retain(void *address, void **handle) {
    pthread_mutex_lock(&lock);
    struct name *mapping = handle ? *find(MAPPING, address, true) : NULL;
    if (mapping)
        add_name(HANDLE, *handle = mapping->block, 1, mapping->block);
    pthread_mutex_unlock(&lock);
    return mapping ? CANN_OK : CANN_INVALID_PARAM;
}

int block_set(void *address, uint8_t value, uint64_t count) {
    pthread_mutex_lock(&lock);
    struct name *name = *find(ADDRESS, address, false);
    int code = !name || count > name->span ? CANN_INVALID_PARAM
               : count < name->span        ? CANN_NOT_SUPPORTED
                                           : CANN_OK;
    if (code == CANN_OK) {
        name->block->written = true;
        name->block->value = value;
        hal->note_write(name->block->logic_id, value);
    }
    pthread_mutex_unlock(&lock);
    return code;
}

int block_read(const void *address, void *to, uint64_t count) {
    pthread_mutex_lock(&lock);
    const struct name *name = *find(ADDRESS, address, false);
    bool valid = name && count <= name->span;
    if (valid) {
        const struct block *block = name->block;
        memset(to, block->written ? block->value : hal->unwritten_byte(block->logic_id), count);
    }
    pthread_mutex_unlock(&lock);
    return valid ? CANN_OK : CANN_INVALID_PARAM;
}
