/* Programs that call CANN from unusual places, or leave a call in an unusual way. */
#include "slot_files.h"

TEST(a_library_can_launch_from_its_constructor_and_is_limited_there) {
    struct worker worker = worker_in(tenant_with("fixed-share", 50));
    MUST(worker, "serve_in_constructor");
    MUST(worker, "aclrtSetDevice", 0);
    run_kernel(worker, NULL, 10);
    await_activity(0, IDLE); /* which takes the watcher thread */
    use_up_chip_time(0);
    send_kernel(worker, NULL, 10);
    check_throttled(worker, 0);
}
