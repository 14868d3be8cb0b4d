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
#define BUILT_STENCILS(X) STENCILS(X) RANDOM_STENCILS(X)
#endif

typedef void stencil_function(const struct stencil_job *job, site x, int part, real *tallies);

INLINE int tally_count(enum tally_rule rule)
{
    return rule == TALLY_SUM ? TALLIES : rule == TALLY_MAX ? 1 : 0;
}

/* A NaN survives either rule. */
INLINE double tally_combine(enum tally_rule rule, double a, double b)
{
    return rule == TALLY_SUM ? a + b : a > b || a != a ? a : b;
}

#endif
