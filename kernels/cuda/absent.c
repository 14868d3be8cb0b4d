/* Stands in for the GPU in a build without CUDA. */
#include "kernels/backend.h"

const char gpu_build[] = "none";

const struct backend *gpu_backend(int index, int local_rank, const char **reason)
{
    (void)index, (void)local_rank;
    *reason = "this build has no CUDA; run make again with nvcc on PATH";
    return NULL;
}
