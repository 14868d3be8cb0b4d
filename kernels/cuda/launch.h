/* Starts a kernel in the calling thread's stream. Errors surface in the backend's `finish`. */
#ifndef KERNELS_CUDA_LAUNCH_H
#define KERNELS_CUDA_LAUNCH_H

#include <cuda_runtime.h>

const struct cudaDeviceProp *cuda_properties(void);

void cuda_launch(const void *kernel, int blocks, dim3 threads, size_t shared_bytes,
                 const void *first_argument, const void *second_argument);

#endif
