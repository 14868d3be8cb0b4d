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
typedef algebra tower_function(const struct stencil_job *job, site x, int mu, storey at,
                               real *tallies);

enum { FIRST_TOWER_TALLY = TALLY_FORCE2, TOWER_TALLIES = TALLIES - FIRST_TOWER_TALLY };

/* A NaN survives the maximum too. */
INLINE double tally_combine(int tally, double a, double b)
{
    return tally != TALLY_LARGEST_ERROR2 ? a + b : a > b || isnan(a) ? a : b;
}

/* The tiles of one time slice lie together, whatever the order in which they are visited. */
INLINE double *tallies_of_tile(const struct layout *layout, const struct stencil_job *job,
                               const struct cover *cover, struct tile tile, int level)
{
    int index = 0;
    FOR_UNROLLED (d, 3)
        index = index * cover->along[d] + (tile.corner[d] >> SHAPE_BITS(cover->shape, d));
    return job->tallies +
           (size_t)((tile.corner[3] + level) * layout->slice_tiles + index) * TALLIES;
}

INLINE void combine_tiles(const struct layout *layout, const struct tally_job *job, int t,
                          int first, int stride, double totals[TALLIES])
{
    const int count = layout->slice_tiles;
    for (int tile = first; tile < count; tile += stride)
        FOR_UNROLLED (k, TALLIES)
            totals[k] = tally_combine(k, totals[k],
                                      job->tiles[(size_t)(t * count + tile) * TALLIES + (size_t)k]);
}

#endif
