/* Stands in for the GPU in a build without CUDA. */
#include "kernels/backend.h"

const char gpu_build[] = "none";

const struct backend *gpu_backend(int index, int local_rank, double bytes,
                                  struct gpu_refusal *refusal)
{
    (void)index, (void)local_rank, (void)bytes;
    *refusal =
        (struct gpu_refusal){"this build has no CUDA; run make again with nvcc on PATH", true};
    return NULL;
}
