/* One rank of a two-chip job, with HCCL's calls for an all-reduce. */
#ifndef BENCH_RANK_H
#define BENCH_RANK_H

#include <stdint.h>

/* HCCL_OP_EXPANSION_MODE */
enum expansion { HOST_TS = 1, AI_CPU };

/* Ends the program unless CANN has answered with success. */
void must(int code);

/* Exchanges notifies with the job's other rank, through files in the parent folder. */
void rank_join(uint64_t job, uint64_t rank);
void rank_all_reduce(void *stream, enum expansion expansion);

#endif
