/* Data queues. An item holds device memory from when it is enqueued until it is dequeued. */
#include <pthread.h>

#include "runtime.h"

enum { QUEUES = 16, DEPTH = 128, PAGE = 4096, QUEUE_EMPTY = 207013, QUEUE_FULL = 207014 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct data_queue {
    bool exists;
    int logic_id;
    unsigned first, count;
    void *items[DEPTH];
} queues[QUEUES];

/* Returns the queue with the lock held; or NULL, with no lock held. */
static struct data_queue *lock_queue(int32_t device, uint32_t id) {
    int logic_id;
    if (id >= QUEUES || logic_id_of(device, &logic_id) != CANN_OK)
        return NULL;
    pthread_mutex_lock(&lock);
    if (queues[id].exists && queues[id].logic_id == logic_id)
        return &queues[id];
    pthread_mutex_unlock(&lock);
    return NULL;
}

static int unlock_with(int code) {
    pthread_mutex_unlock(&lock);
    return code;
}

static int drop_oldest(struct data_queue *queue) {
    if (queue->count == 0)
        return QUEUE_EMPTY;
    queue->count--;
    return block_release(QUEUE_ITEM, queue->items[queue->first++ % DEPTH]);
}

int rtMemQueueCreate(int32_t device, const void *attributes, uint32_t *id) {
    int logic_id, code = attributes && id ? logic_id_of(device, &logic_id) : CANN_INVALID_PARAM;
    if (code != CANN_OK)
        return code;
    pthread_mutex_lock(&lock);
    for (*id = 0; *id < QUEUES; ++*id) {
        if (!queues[*id].exists) {
            queues[*id] = (struct data_queue){.exists = true, .logic_id = logic_id};
            return unlock_with(CANN_OK);
        }
    }
    return unlock_with(CANN_INTERNAL_ERROR);
}

static int empty(int32_t device, uint32_t id, bool keep) {
    struct data_queue *queue = lock_queue(device, id);
    if (!queue)
        return CANN_INVALID_PARAM;
    while (queue->count > 0)
        drop_oldest(queue);
    queue->exists = keep;
    return unlock_with(CANN_OK);
}

int rtMemQueueDestroy(int32_t device, uint32_t id) {
    return empty(device, id, false);
}

int rtMemQueueReset(int32_t device, uint32_t id) {
    return empty(device, id, true);
}

int rtMemQueueEnQueueBuff(int32_t device, uint32_t id, struct queue_item *item,
                          int32_t timeout_ms) {
    (void)timeout_ms;
    struct data_queue *queue = item && item->parts ? lock_queue(device, id) : NULL;
    if (!queue)
        return CANN_INVALID_PARAM;
    if (queue->count == DEPTH)
        return unlock_with(QUEUE_FULL);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < item->part_count; i++)
        bytes += item->parts[i].size;
    int code = block_create(QUEUE_ITEM, queue->logic_id, (bytes + PAGE - 1) / PAGE * PAGE,
                            &queue->items[(queue->first + queue->count) % DEPTH]);
    queue->count += code == CANN_OK;
    return unlock_with(code);
}

int rtMemQueueDeQueueBuff(int32_t device, uint32_t id, struct queue_item *item,
                          int32_t timeout_ms) {
    (void)timeout_ms;
    struct data_queue *queue = item ? lock_queue(device, id) : NULL;
    return queue ? unlock_with(drop_oldest(queue)) : CANN_INVALID_PARAM;
}

int rtMemQueueQueryInfo(int32_t device, uint32_t id, struct queue_info *info) {
    const struct data_queue *queue = info ? lock_queue(device, id) : NULL;
    if (!queue)
        return CANN_INVALID_PARAM;
    *info = (struct queue_info){.id = (int32_t)id, .items = (int32_t)queue->count};
    return unlock_with(CANN_OK);
}
