#ifndef CANN_ACL_H
#define CANN_ACL_H

#include "types.h"

#define ACL(name, parameters, arguments) int name parameters, name##Impl parameters;
#include "acl.def"
#undef ACL

#endif
