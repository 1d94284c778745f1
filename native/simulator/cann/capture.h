#ifndef SIM_CAPTURE_H
#define SIM_CAPTURE_H

#include "streams.h"

/* Replaces the next kernel of the task group that the stream is updating. */
int capture_update_task(struct stream *stream, struct task kernel);

#endif
