/* Shares, set up as the kubelet plugin does it. */
#ifndef SHIM_TEST_SHARES_H
#define SHIM_TEST_SHARES_H

#include "cann/types.h"
#include "shim/record.h"
#include "test/worker.h"

enum { MAX_PROCESSES = 8, MAX_TEST_CHIPS = 4 };

/* Four 910B4 chips with the share flag on. */
struct environment sharing_host(void);

struct share_spec {
    int chip;
    int64_t memory, reserve;
    const char *policy;
    int cores, max_processes;
};

/* Both return the share's folder. The shares of a chip take its slots in order. */
const char *share_with(struct share_spec spec);
const char *share_of(int chip, int64_t memory, int64_t reserve);
void add_to_quota(const char *share, const char *line);
const char *slot_file(int chip, int slot);

/* A container with the shim preloaded and one share, or none if that is NULL. */
struct environment tenant(const char *devices, const char *share);
void give_share(struct environment container, const char *share);

/* A file of samples/. The second reads one that is written in hexadecimal. */
const char *sample(const char *name);
void read_hex_sample(const char *name, unsigned char *byte);

/* A host, and on it a container with 1 GiB of chip 0 and no reserve. */
struct environment tenant_of_1_gib(void);

#endif
