/* Runs stencils on the GPU: a thread block takes a tile, and a thread one part of one site.
 *
 * A Wilson stage costs about 1,750 fused multiply-adds and 19 link loads per link. The tile is
 * compact so that most of those loads hit L1.
 */
#include "kernels/backend.h"
#include "kernels/cuda/cells.h"
#include "kernels/cuda/launch.h"
#include "kernels/cuda/philox.h"

#include "kernels/physics/stencils.h"

#ifndef TILE_CELLS
#define TILE_CELLS 64
#endif
#ifndef ROW_CELLS
#define ROW_CELLS 8
#endif
#ifndef COLUMN_CELLS
#define COLUMN_CELLS 8192
#endif
#ifndef RESIDENT_TILES
#define RESIDENT_TILES (SINGLE ? 3 : 2)
#endif
enum { WARP = 32 };

INLINE void tally_tile(const real *tallies, int parts, enum tally_rule rule, double *totals)
{
    __shared__ double of_warp[4 * TILE_CELLS / WARP][TALLIES];
    const int thread = (int)(threadIdx.y * TILE_CELLS + threadIdx.x);
    FOR_UNROLLED (k, tally_count(rule)) {
        double total = tallies[k];
        FOR_UNROLLED (bit, 5)
            total = tally_combine(rule, total, __shfl_xor_sync(~0U, total, 1 << bit));
        if (thread % WARP == 0)
            of_warp[thread / WARP][k] = total;
    }
    __syncthreads();
    if (thread < tally_count(rule)) {
        double total = 0;
        FOR_UNROLLED (warp, parts * TILE_CELLS / WARP)
            total = tally_combine(rule, total, of_warp[warp][thread]);
        totals[thread] = total;
    }
}

INLINE void run_tile(const struct layout *layout, const struct stencil_job *job,
                     stencil_function *function, int parts, enum tally_rule rule)
{
    const int tile = job->first_tile + (int)blockIdx.x;
    real tallies[TALLIES] = {0};
    site x;
    if (site_in_tile(layout, layout->tiles[tile], (int)threadIdx.x, &x))
        function(job, x, (int)threadIdx.y, tallies);
    if (rule != TALLY_NONE && job->tallies)
        tally_tile(tallies, parts, rule, job->tallies + (size_t)tile * TALLIES);
}

#define DEFINE_KERNEL(name, function, parts, rule)                                               \
    static __global__ void __launch_bounds__(TILE_CELLS *(parts), RESIDENT_TILES *(4 / (parts))) \
        function##_kernel(const __grid_constant__ struct layout layout,                          \
                          const __grid_constant__ struct stencil_job job)                        \
    {                                                                                            \
        run_tile(&layout, &job, function, parts, rule);                                          \
    }
BUILT_STENCILS(DEFINE_KERNEL)

static void run(const struct layout *layout, const struct stencil_job *job)
{
#define LIST_KERNEL(name, function, parts, rule) {(const void *)function##_kernel, parts},
    static const struct {
        const void *kernel;
        unsigned parts;
    } kernels[] = {BUILT_STENCILS(LIST_KERNEL)};
    cuda_launch(kernels[job->stencil].kernel, job->tile_count,
                dim3(TILE_CELLS, kernels[job->stencil].parts), 0, layout, job);
}

static __global__ void transfer_kernel(const __grid_constant__ struct layout layout,
                                       const __grid_constant__ struct transfer_job job)
{
    const int s = (int)(blockIdx.x * WARP + threadIdx.x);
    if (s < job.count)
        transfer_link(&job, s, home_in_box(&layout, &job, s), (int)threadIdx.y);
}

static void transfer(const struct layout *layout, const struct transfer_job *job)
{
    cuda_launch((const void *)transfer_kernel, (job->count + WARP - 1) / WARP, dim3(WARP, 4), 0,
                layout, job);
}

const struct stencil_launcher JOIN(stencils, VARIANT) = {
    {1, TILE_CELLS, ROW_CELLS, COLUMN_CELLS, CELL_BLOCK},
    sizeof(real) * 4 * LINK_REALS,
    sizeof(real) * 4 * ALGEBRA_REALS,
    run,
    transfer,
};
