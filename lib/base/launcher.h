/* What Open MPI's mpirun, MPICH's Hydra or Slurm's srun tells a process without MPI. */
#ifndef LIB_BASE_LAUNCHER_H
#define LIB_BASE_LAUNCHER_H

#include <stdbool.h>
#include <sys/types.h>

/* Without a launcher the process is rank 0 of 1, and the last three are 0. */
struct launcher {
    int rank, ranks;
    int local_rank, local_ranks; /* on this host */
    pid_t pid;
    bool is_parent;   /* no script stands between it and this process */
    bool shares_mask; /* the process has the launcher's own CPUs, as do all that it did not bind */
};

struct launcher launcher_find(void);

/* Whether it is seen to hold an end of this pipe. One that runs as root, as Slurm does, is not. */
bool launcher_holds(const struct launcher *launcher, ino_t pipe);

#endif
