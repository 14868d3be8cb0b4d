/* What the CPU's launchers get from its backend. */
#ifndef KERNELS_CPU_SCRATCH_H
#define KERNELS_CPU_SCRATCH_H

#include "kernels/layout.h"

/* Room for the longest site twice, or for a plaquette cache. Pages that are not used cost nothing.
 */
enum { SCRATCH_BYTES = 3 << 19 };

/* The calling thread's own. Its stack may be too small, as under OMP_STACKSIZE. */
void *thread_scratch(void);

/* A thread is worth waking for a few tiles. */
int threads_for(const struct layout *layout);

#endif
