#ifndef KERNELS_CUDA_LIMITS_H
#define KERNELS_CUDA_LIMITS_H

/* A site must fit twice into a thread block's 48 KiB of shared memory. */
enum { CUDA_SITE_REALS = 3072 };

#endif
