/* Runs stencils on the GPU: a thread block takes a tile or a tower, and a thread one part of one
 * site. Tiles are compact, so that most loads of links hit L1.
 *
 * In double, a link costs about 1,400 operations in a Wilson stage and 4,800 with rectangles.
 */
#include "kernels/backend.h"
#include "kernels/cuda/cells.h"
#include "kernels/cuda/launch.h"
#include "kernels/cuda/philox.h"

#include "kernels/physics/stencils.h"

enum { TILE_CELLS = 32, ROW_CELLS = 16, COLUMN_CELLS = 4096 };
enum { RESIDENT_THREADS = SINGLE ? 768 : 512, RESIDENT_TOWERS = NC == 2 ? 2 : 1 };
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

INLINE void combine_threads(const real *tallies, int first, int count, int warps, double *totals)
{
    double wide[TALLIES];
    FOR_UNROLLED (k, TALLIES)
        wide[k] = tallies[k];
    combine_block(wide, first, first + count, warps, totals);
}

INLINE void run_tile(const struct layout *layout, const struct stencil_job *job,
                     stencil_function *function, int parts, int first, int count)
{
    const struct tile tile = layout->tiles.list[job->first_tile + (int)blockIdx.x];
    real tallies[TALLIES] = {0};
    site x;
    if (site_in_tile(layout, layout->tiles.shape, tile, (int)threadIdx.x, &x))
        function(job, x, (int)threadIdx.y, tallies);
    if (count > 0 && job->tallies)
        combine_threads(tallies, first, count, parts * TILE_CELLS / WARP,
                        tallies_of_tile(layout, job, &layout->tiles, tile, 0));
}

/* Each thread posts two plaquettes of a slice. Where shared memory allows, all entries alternate,
 * which saves a barrier. Half the warps rotate their links before they post and half after, so
 * that some compute while the others wait for loads. */
INLINE void climb_tower(const struct layout *layout, const struct stencil_job *job,
                        tower_function *function, bool rotates, bool all_alternate)
{
    extern __shared__ packet slots[];
    const board on = {slots, all_alternate ? ENTRIES : TEMPORAL_ENTRIES};
    const struct tile tower = layout->towers.list[job->first_tile + (int)blockIdx.x];
    const int cell = (int)threadIdx.x, mu = (int)threadIdx.y;
    const int entry = mu * TOWER_CELLS + cell, second_entry = entry + 4 * TOWER_CELLS;
    const posting own = posting_of(layout, tower, entry);
    const posting second = posting_of(layout, tower, second_entry);
    KEEP_LOOP
    for (int level = -2; level < tower.slices; level++) {
        const bool gathers = own.inside && level >= 0, posts = level + 1 < tower.slices;
        const site x = later(own.x, level);
        real tallies[TALLIES] = {0};
        const storey at = {on, cell, level};
        const algebra exponent = gathers ? function(job, x, mu, at, tallies) : zero_algebra();
        if (level >= 0 && job->tallies)
            combine_threads(tallies, FIRST_TOWER_TALLY, TOWER_TALLIES, 4 * TOWER_CELLS / WARP,
                            tallies_of_tile(layout, job, &layout->towers, tower, level));
        if (!all_alternate)
            __syncthreads();
        const bool early = mu & 1;
        if (gathers && rotates && early)
            rotate_link(job, x, mu, exponent);
        if (posts && second.inside && level >= -1 && second_entry < ENTRIES)
            post_plaquette(on, job->links, second, level + 1);
        if (posts && own.inside && (level >= -1 || entry < TEMPORAL_ENTRIES))
            post_plaquette(on, job->links, own, level + 1);
        if (gathers && rotates && !early)
            rotate_link(job, x, mu, exponent);
        if (level >= -1)
            __syncthreads();
    }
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

enum {
    LARGE_BOARD = 2 * ENTRIES * sizeof(algebra),
    SMALL_BOARD = (ENTRIES + TEMPORAL_ENTRIES) * sizeof(algebra),
};

#define DEFINE_TOWER_KERNEL(name, function, rotates)                           \
    template <bool all_alternate>                                              \
    static __global__ void __launch_bounds__(4 * TOWER_CELLS, RESIDENT_TOWERS) \
        function##_kernel(const __grid_constant__ struct layout layout,        \
                          const __grid_constant__ struct stencil_job job)      \
    {                                                                          \
        climb_tower(&layout, &job, function, rotates, all_alternate);          \
    }
TOWER_STENCILS(DEFINE_TOWER_KERNEL)

static int workers(void)
{
    return RESIDENT_TOWERS * cuda_properties()->multiProcessorCount;
}

static void run(const struct layout *layout, const struct stencil_job *job)
{
#define LIST_TOWER_KERNEL(name, function, rotates) \
    {{(const void *)function##_kernel<false>, (const void *)function##_kernel<true>}, 4},
#define LIST_KERNEL(name, function, parts, first, count) {{(const void *)function##_kernel}, parts},
    static const struct {
        const void *by_board[2];
        unsigned parts;
    } kernels[] = {TOWER_STENCILS(LIST_TOWER_KERNEL) BUILT_STENCILS(LIST_KERNEL)};
    const bool towers = cover_for(layout, job->stencil) == &layout->towers;
    const bool large =
        towers && cuda_properties()->sharedMemPerBlockOptin > (size_t)LARGE_BOARD * RESIDENT_TOWERS;
    const size_t board_bytes = large ? LARGE_BOARD : SMALL_BOARD;
    cuda_launch(kernels[job->stencil].by_board[large], job->tile_count,
                dim3(towers ? (int)TOWER_CELLS : (int)TILE_CELLS, kernels[job->stencil].parts),
                towers ? board_bytes : 0, layout, job);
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

/* A warp takes 8 sites and 4 words at a time, so that it reads and writes whole sectors. */
static __global__ void pack_kernel(const struct pack_job job)
{
    const int s = (int)((blockIdx.x * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y);
    if (s >= job.count)
        return;
    const int words = 4 * job.slot_reals / WORD_REALS, first = (int)threadIdx.x;
    packet *stored =
        packets_at(job.field, job.slot_reals, job.sites[s].home.cell, 0) + first * CELL_BLOCK;
    packet *packed = (packet *)job.buffer + (size_t)job.sites[s].place * (size_t)words + first;
    packet held[LINK_REALS / WORD_REALS];
    FOR_UNROLLED (i, LINK_REALS / WORD_REALS)
        if (4 * i < words)
            held[i] = job.fills_field ? packed[4 * i] : stored[4 * i * CELL_BLOCK];
    FOR_UNROLLED (i, LINK_REALS / WORD_REALS)
        if (4 * i < words)
            *(job.fills_field ? &stored[4 * i * CELL_BLOCK] : &packed[4 * i]) = held[i];
}

static void pack(const struct layout *layout, const struct pack_job *job)
{
    (void)layout;
    cuda_launch((const void *)pack_kernel, (job->count + WARP - 1) / WARP, dim3(4, 8, WARP / 8), 0,
                job, NULL);
}

const struct stencil_launcher JOIN(stencils, VARIANT) = {
    {1, TILE_CELLS, ROW_CELLS, COLUMN_CELLS, CELL_BLOCK}, workers, run, collect, transfer, pack,
};
