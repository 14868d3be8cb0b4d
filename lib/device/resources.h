/* What this process may compute on: its device, its threads, and the ranks that share its job. */
#ifndef LIB_DEVICE_RESOURCES_H
#define LIB_DEVICE_RESOURCES_H

#include <stdbool.h>

enum device_choice { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU };

struct resources {
    enum device_choice device;
    int gpu_index; /* -1 if none was named */
    const struct backend *cpu;
    int threads;
    bool threads_chosen; /* by the user */

    /* Under an MPI launcher: see lib/mpi. */
    bool launched;               /* standard output may then be a terminal of the launcher's own */
    int local_rank, local_ranks; /* on this host */
    int mask_ranks;              /* those of them that share this one's CPUs */
    int ranks, split[4];         /* that share a lattice; zeros for any split */
    const struct lattice_ops *distributed; /* NULL if the lattice lies in this process */
};

/* Takes the default if `threads` is 0: the process's share of this host. */
void settle_threads(struct resources *resources);

#endif
