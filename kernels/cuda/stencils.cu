/* Runs stencils on the GPU: a thread block takes a tile, and a thread one part of one site.
 *
 * A Wilson stage costs about 1,800 double operations and 19 link loads per link. The tile is
 * compact so that most of those loads hit L1.
 */
#include "kernels/backend.h"
#include "kernels/cuda/cells.h"
#include "kernels/cuda/launch.h"
#include "kernels/cuda/philox.h"

#include "kernels/physics/stencils.h"

#ifndef TILE_CELLS
#define TILE_CELLS 32
#endif
#ifndef ROW_CELLS
#define ROW_CELLS 8
#endif
#ifndef COLUMN_CELLS
#define COLUMN_CELLS 4096
#endif
#ifndef RESIDENT_THREADS
#define RESIDENT_THREADS (SINGLE ? 768 : 512)
#endif
enum { WARP = 32, SLICE_THREADS = 256 };

/* Combines tallies `first` up to `end` of every thread in the block into `totals`. */
INLINE void combine_block(const double *tallies, int first, int end, int warps, double *totals)
{
    __shared__ double of_warp[WARP / 2][TALLIES];
    const int thread = (int)(threadIdx.y * blockDim.x + threadIdx.x);
    FOR_UNROLLED (k, TALLIES) {
        if (k < first || k >= end)
            continue;
        double total = tallies[k];
        FOR_UNROLLED (bit, 5)
            total = tally_combine(k, total, __shfl_xor_sync(~0U, total, 1 << bit));
        if (thread % WARP == 0)
            of_warp[thread / WARP][k] = total;
    }
    __syncthreads();
    if (thread >= first && thread < end) {
        double total = 0;
        FOR_UNROLLED (warp, warps)
            total = tally_combine(thread, total, of_warp[warp][thread]);
        totals[thread] = total;
    }
}

INLINE void run_tile(const struct layout *layout, const struct stencil_job *job,
                     stencil_function *function, int parts, int first, int count)
{
    const struct tile tile = layout->tiles[job->first_tile + (int)blockIdx.x];
    real tallies[TALLIES] = {0};
    site x;
    if (site_in_tile(layout, tile, (int)threadIdx.x, &x))
        function(job, x, (int)threadIdx.y, tallies);
    if (count == 0 || !job->tallies)
        return;
    double wide[TALLIES];
    FOR_UNROLLED (k, TALLIES)
        wide[k] = tallies[k];
    combine_block(wide, first, first + count, parts * TILE_CELLS / WARP,
                  tallies_of_tile(layout, job, tile));
}

#define DEFINE_KERNEL(name, function, parts, first, count)                            \
    static __global__ void __launch_bounds__(TILE_CELLS *(parts),                     \
                                             RESIDENT_THREADS / TILE_CELLS / (parts)) \
        function##_kernel(const __grid_constant__ struct layout layout,               \
                          const __grid_constant__ struct stencil_job job)             \
    {                                                                                 \
        run_tile(&layout, &job, function, parts, first, count);                       \
    }
BUILT_STENCILS(DEFINE_KERNEL)

static void run(const struct layout *layout, const struct stencil_job *job)
{
#define LIST_KERNEL(name, function, parts, first, count) {(const void *)function##_kernel, parts},
    static const struct {
        const void *kernel;
        unsigned parts;
    } kernels[] = {BUILT_STENCILS(LIST_KERNEL)};
    cuda_launch(kernels[job->stencil].kernel, job->tile_count,
                dim3(TILE_CELLS, kernels[job->stencil].parts), 0, layout, job);
}

static __global__ void collect_kernel(const __grid_constant__ struct layout layout,
                                      const struct tally_job job)
{
    double totals[TALLIES] = {0};
    combine_tiles(&layout, &job, (int)blockIdx.x, (int)threadIdx.x, SLICE_THREADS, totals);
    combine_block(totals, 0, TALLIES, SLICE_THREADS / WARP, job.slices[blockIdx.x]);
}

static void collect(const struct layout *layout, const struct tally_job *job)
{
    cuda_launch((const void *)collect_kernel, layout->dims[3], dim3(SLICE_THREADS), 0, layout, job);
}

static __global__ void transfer_kernel(const __grid_constant__ struct layout layout,
                                       const __grid_constant__ struct transfer_job job)
{
    const int s = (int)(blockIdx.x * WARP + threadIdx.x);
    if (s < job.count)
        transfer_slot(&job, s, home_of_item(&layout, &job, s), (int)threadIdx.y);
}

static void transfer(const struct layout *layout, const struct transfer_job *job)
{
    cuda_launch((const void *)transfer_kernel, (job->count + WARP - 1) / WARP,
                dim3(WARP, (unsigned)job->slots), 0, layout, job);
}

const struct stencil_launcher JOIN(stencils, VARIANT) = {
    {1, TILE_CELLS, ROW_CELLS, COLUMN_CELLS, CELL_BLOCK},

    run,
    collect,
    transfer,
};
