/* How much of this machine the process may use. Batch systems say so through cgroups. */
#ifndef LIB_BASE_HOST_H
#define LIB_BASE_HOST_H

/* OMP_NUM_THREADS if set. Else the least of the process's equal shares: of its affinity mask among
 * `in_mask` processes, and of the host's CPUs and the cgroup's quota among `on_host`. */
int host_cpus(int in_mask, int on_host);

/* In bytes: what can be allocated and touched without swapping or being killed. */
double host_memory(void);

#endif
