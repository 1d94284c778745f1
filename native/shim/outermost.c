#include "outermost.h"

#include <unwind.h>

#include "launches.h"
#include "process.h"

THREAD_LOCAL struct _pthread_cleanup_buffer *outermost_call;

/* Whether CANN acted is unknown, so a launch counts as made, and memory stays charged. */
void outermost_abandon(void *unused) {
    (void)unused;
    process_abandon();
    if (current_launch)
        end_launch(current_launch, true);
    waiter_abandon();
    outermost_call = NULL;
}

__attribute__((visibility("hidden"))) _Unwind_Reason_Code outermost_unwind(int version,
                                                                           _Unwind_Action actions) {
    (void)version;
    if ((actions & _UA_CLEANUP_PHASE) && outermost_call)
        _pthread_cleanup_pop(outermost_call, 1);
    return _URC_CONTINUE_UNWIND;
}
