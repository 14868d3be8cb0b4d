/* How much of this machine the process may use. Batch systems say so through cgroups. */
#ifndef LIB_BASE_HOST_H
#define LIB_BASE_HOST_H

/* OMP_NUM_THREADS if set; else the affinity mask, cut to the cgroup's quota and to an equal
 * share among so many processes. */
int host_cpus(int sharers);

/* In bytes: what can be allocated and touched without swapping or being killed. */
double host_memory(void);

#endif
