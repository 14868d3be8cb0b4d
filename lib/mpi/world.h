/* The ranks of this job. */
#ifndef LIB_MPI_WORLD_H
#define LIB_MPI_WORLD_H

#include "lib/base/message.h"

#include <mpi.h>
#include <stddef.h>

/* gcc takes MPICH's MPI_STATUSES_IGNORE, the address 1, for an array that is too short. */
#if defined MPICH && !defined __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

struct world {
    int rank, size;
    int local_rank, local_size; /* on this host */
    int mask_size;              /* those of them that may run on a CPU of this one's */
    bool takes_device_memory;   /* MPI is CUDA-aware */
};

extern struct world world;

/* Collective. Fills it in, once MPI has started. */
void world_describe(void);

/* Collective. True if every rank has succeeded. Otherwise all get the first one's failure. */
MUST_CHECK bool world_agree(bool succeeded);

/* Collective. Whether it holds on every rank. */
bool world_all(bool condition);

/* Collective, from rank 0. */
void world_share(void *data, size_t bytes);

#endif
