#include "graph.h"

#include <stdlib.h>
#include <string.h>

int graph_append(struct graph *graph, const struct task *tasks, unsigned count) {
    struct task *all = realloc(graph->tasks, (graph->count + count) * sizeof *all);
    if (!all)
        return CANN_NO_MEMORY;
    memcpy(all + graph->count, tasks, count * sizeof *all);
    graph->tasks = all;
    graph->count += count;
    return CANN_OK;
}

int graph_invalidate(struct graph *graph, int code) {
    graph->invalidated = true;
    return code;
}
