/* The quota file of a share, which the kubelet plugin writes. */
#ifndef SHIM_QUOTA_H
#define SHIM_QUOTA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CHIP_SLOTS = 20 }; /* a share occupies one slot of its chip */

enum policy { FIXED_SHARE, ELASTIC, BEST_EFFORT };

struct quota {
    uint64_t chip, slot, memory, cores, process_reserve, max_processes;
    uint64_t processes; /* that the claim has bought beyond the default; or 0 */
    uint64_t loan;      /* the id, if the share is a loan; 0 for an owner */
    enum policy policy;
    bool latency_sensitive;
};

/* Returns NULL, or what is wrong with the text. */
const char *quota_parse(const char *text, size_t length, struct quota *quota);

#endif
