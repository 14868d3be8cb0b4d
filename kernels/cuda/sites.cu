/* Runs site jobs on the GPU: a thread block takes a batch, and holds it in shared memory so that
 * global memory is read and written in order. Most operations are limited by that traffic.
 */
#include "kernels/backend.h"
#include "kernels/cuda/launch.h"
#include "kernels/cuda/philox.h"

#include "kernels/physics/sites.h"

enum { RESIDENT_TEAMS = 4 };

#define DEFINE_KERNEL(name, function, kind)                                                   \
    static __global__ void __launch_bounds__(TEAM_THREADS, RESIDENT_TEAMS) function##_kernel( \
        const __grid_constant__ struct site_job job, const struct batching batching)          \
    {                                                                                         \
        extern __shared__ double2 areas[];                                                    \
        run_batch(&job, batching, (int)blockIdx.x, (double *)areas, function, kind);          \
    }
SITE_OPS(DEFINE_KERNEL)

void JOIN(sites, VARIANT)(const struct site_job *job)
{
#define CHOOSE_KERNEL(name, function, kind) job->op == (name) ? (const void *)function##_kernel:
    const void *kernel = SITE_OPS(CHOOSE_KERNEL) NULL;
    const struct batching batching = plan_batches(job);
    cuda_launch(kernel, (job->count + batching.sites - 1) / batching.sites, dim3(TEAM_THREADS),
                sizeof(double) * (size_t)batching.total_reals, job, &batching);
}
