/* Runs stencils on the GPU: a thread block takes a tile or a column, and a thread one part of one
 * site. Tiles are compact, so that most loads of links hit L1. */
#ifndef KERNELS_CUDA_LAUNCH_STENCILS_H
#define KERNELS_CUDA_LAUNCH_STENCILS_H

#include "kernels/cuda/launch.h"
#include "kernels/stencil/plaquette_cache.h"
#include "kernels/transfer.h"

/* On a multiprocessor. That leaves each 128 registers in double, which three links need. */
enum { RESIDENT_THREADS = SINGLE ? 768 : 512 };

/* Combines the results of every thread in the block into `totals`. */
template <int sums, int count, int warps>
INLINE void combine_block(const real *results, double *totals)
{
    __shared__ double of_warp[warps][count + 1];
    const int thread = (int)(threadIdx.y * blockDim.x + threadIdx.x);
    FOR_UNROLLED (k, count) {
        double total = results[k];
        FOR_UNROLLED (bit, 5)
            total = combined(k < sums, total, __shfl_xor_sync(~0U, total, 1 << bit));
        if (thread % WARP == 0)
            of_warp[thread / WARP][k] = total;
    }
    __syncthreads();
    if (thread < count) {
        double total = 0;
        FOR_UNROLLED (warp, warps)
            total = combined(thread < sums, total, of_warp[warp][thread]);
        totals[thread] = total;
    }
}

template <class Args, void function(const Args *, site, int, real *), int parts, int sums,
          int count>
static __global__ void __launch_bounds__(TILE_SITES *parts, RESIDENT_THREADS / TILE_SITES / parts)
    tile_kernel(const __grid_constant__ struct layout layout, const __grid_constant__ Args args,
                int first_tile, double *partials)
{
    const struct tile tile = layout.lists[TILES].tiles[first_tile + (int)blockIdx.x];
    real results[count + 1] = {0};
    site x;
    if (site_in_tile(&layout, tile, (int)threadIdx.x, &x))
        function(&args, x, (int)threadIdx.y, results);
    if (count > 0 && partials)
        combine_block<sums, count, parts * TILE_SITES / WARP>(
            results, partials_of(partials, &layout.lists[TILES], tile, 0, count));
}

/* Each thread computes two plaquettes of a slice. Where shared memory allows, all entries are
 * doubled, which saves a barrier. Half the warps finish their links before the plaquettes and half
 * after, so that some compute while the others wait for loads. */
template <class Args, algebra force(const Args *, site, int, plaquettes, real *),
          void finish(const Args *, site, int, algebra), int sums, int count, int doubled>
static __global__ void __launch_bounds__(4 * COLUMN_SITES, resident_columns(NC))
    column_kernel(const __grid_constant__ struct layout layout, const __grid_constant__ Args args,
                  int first_tile, double *partials)
{
    extern __shared__ packet memory[];
    const struct tile column = layout.lists[COLUMNS].tiles[first_tile + (int)blockIdx.x];
    const plaquette_cache cache = cache_for(column, memory, doubled);
    const int number = (int)threadIdx.x, mu = (int)threadIdx.y;
    const int entry = mu * COLUMN_SITES + number, second_entry = entry + 4 * COLUMN_SITES;
    const plaquette own = plaquette_of(&layout, column, cache, entry);
    const plaquette second = plaquette_of(&layout, column, cache, second_entry);
    KEEP_LOOP
    for (int level = -2; level < column.slices; level++) {
        const bool gathers = own.inside && level >= 0, fills = level + 1 < column.slices;
        const site x = later(own.x, level);
        real results[count + 1] = {0};
        const plaquettes at = {cache, number, level};
        const algebra z = gathers ? force(&args, x, mu, at, results) : zero_algebra();
        if (count > 0 && level >= 0 && partials)
            combine_block<sums, count, 4 * COLUMN_SITES / WARP>(
                results, partials_of(partials, &layout.lists[COLUMNS], column, level, count));
        if (doubled < ENTRIES)
            __syncthreads();
        const bool early = mu & 1;
        if (gathers && early)
            finish(&args, x, mu, z);
        if (fills && second.inside && level >= -1 && second_entry < ENTRIES)
            cache_plaquette(cache, args.links, second, level + 1);
        if (fills && own.inside && (level >= -1 || entry < TEMPORAL_ENTRIES))
            cache_plaquette(cache, args.links, own, level + 1);
        if (gathers && !early)
            finish(&args, x, mu, z);
        if (level >= -1)
            __syncthreads();
    }
}

static inline void launch_tiles(const void *kernel, const struct stencil_job *job, dim3 threads,
                                size_t shared_bytes)
{
    const void *arguments[] = {job->layout, job->args, &job->first_tile, &job->partials};
    cuda_launch(kernel, job->tile_count, threads, shared_bytes, arguments);
}

template <class Args, algebra force(const Args *, site, int, plaquettes, real *),
          void finish(const Args *, site, int, algebra), int sums, int count>
static void launch_columns(const struct stencil_job *job)
{
    const dim3 threads(COLUMN_SITES, 4);
    const size_t all_doubled = 2 * ENTRIES * sizeof(algebra);
    if (all_doubled * resident_columns(NC) < cuda_properties()->sharedMemPerBlockOptin)
        launch_tiles((const void *)column_kernel<Args, force, finish, sums, count, ENTRIES>, job,
                     threads, all_doubled);
    else
        launch_tiles(
            (const void *)column_kernel<Args, force, finish, sums, count, TEMPORAL_ENTRIES>, job,
            threads, (ENTRIES + TEMPORAL_ENTRIES) * sizeof(algebra));
}

#define STENCIL(name, function, parts)                                                       \
    static void name##_launch(const struct stencil_job *job)                                 \
    {                                                                                        \
        launch_tiles(                                                                        \
            (const void *)                                                                   \
                tile_kernel<name##_arguments, function, parts, name##_sums, name##_results>, \
            job, dim3(TILE_SITES, parts), 0);                                                \
    }                                                                                        \
    REGISTER_KERNEL(name, NC, NULL, name##_launch, TILES)

#define COLUMN_STENCIL(name, force, finish)                                                \
    static void name##_launch(const struct stencil_job *job)                               \
    {                                                                                      \
        launch_columns<name##_arguments, force, finish, name##_sums, name##_results>(job); \
    }                                                                                      \
    REGISTER_KERNEL(name, NC, NULL, name##_launch, COLUMNS)

#endif
