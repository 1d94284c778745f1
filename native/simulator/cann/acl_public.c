/* libacl_rt.so: the public names. */
#include "cann/acl.h"

/* clang-format off */
#define ACL(name, parameters, arguments) \
    int name parameters { return name##Impl arguments; }
/* clang-format on */
#include "cann/acl.def"
