/* The ranks of this job. */
#ifndef LIB_RANKS_WORLD_H
#define LIB_RANKS_WORLD_H

#include "lib/base/message.h"

#include <mpi.h>

struct world {
    int rank, size;
    int local_rank, local_size; /* on this host */
    bool takes_device_memory;   /* MPI is CUDA-aware */
};

extern struct world world;

/* Collective. True if every rank has succeeded. Otherwise all get the first one's failure. */
MUST_CHECK bool world_agree(bool succeeded);

/* Collective. Whether it holds on every rank. */
bool world_all(bool condition);

/* Collective, from rank 0. */
void world_share(void *data, size_t bytes);

#endif
