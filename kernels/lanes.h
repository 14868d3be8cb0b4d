/* Chooses the types in which kernels are written: SIMD vectors, or a CUDA thread's scalars. The
 * build defines GPU, TARGET, NC (the N of SU(N)) and SINGLE. */
#ifndef KERNELS_LANES_H
#define KERNELS_LANES_H

#if GPU
#include "kernels/cuda/lanes.h"
#else
#include "kernels/cpu/lanes.h"
#endif

#endif
