/*
 * A captured graph is one list of tasks, so its branches run in the order of their capture. The
 * struct is never freed, because events and task groups may still point to it.
 */
#ifndef SIM_GRAPH_H
#define SIM_GRAPH_H

#include "runtime.h"

struct graph {
    struct task *tasks;
    unsigned count;
    struct stream *origin; /* while it is being captured */
    _Atomic bool invalidated;
};

int graph_append(struct graph *graph, const struct task *tasks, unsigned count);
/* Invalidates the capture and returns `code`, so that a caller that ignores it still fails. */
int graph_invalidate(struct graph *graph, int code);

#endif
