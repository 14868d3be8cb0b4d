/* Everything that a launcher of stencils runs. A cells.h and a philox.h come first. */
#ifndef KERNELS_PHYSICS_STENCILS_H
#define KERNELS_PHYSICS_STENCILS_H

#include "kernels/physics/clover.h"
#include "kernels/physics/flow.h"
#include "kernels/physics/transfer.h"

#if SINGLE
#define BUILT_STENCILS(X) STENCILS(X)
#else
#include "kernels/physics/heatbath.h"
#include "kernels/physics/outer.h"
#define BUILT_STENCILS(X) STENCILS(X) DOUBLE_STENCILS(X)
#endif

typedef void stencil_function(const struct stencil_job *job, site x, int part, real *tallies);

/* A NaN survives the maximum too. */
INLINE double tally_combine(int tally, double a, double b)
{
    return tally != TALLY_LARGEST_ERROR2 ? a + b : a > b || isnan(a) ? a : b;
}

/* The tiles of one time slice lie together, whatever the order in which they are visited. */
INLINE double *tallies_of_tile(const struct layout *layout, const struct stencil_job *job,
                               struct tile tile)
{
    int index = tile.corner[3];
    FOR_UNROLLED (d, 3)
        index = index * layout->tiles_along[d] + (tile.corner[d] >> layout->tile_bits[d]);
    return job->tallies + (size_t)index * TALLIES;
}

INLINE void combine_tiles(const struct layout *layout, const struct tally_job *job, int t,
                          int first, int stride, double totals[TALLIES])
{
    const int count = layout->tile_count / layout->dims[3];
    for (int tile = first; tile < count; tile += stride)
        FOR_UNROLLED (k, TALLIES)
            totals[k] = tally_combine(k, totals[k],
                                      job->tiles[(size_t)(t * count + tile) * TALLIES + (size_t)k]);
}

#endif
