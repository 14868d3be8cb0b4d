/* The gradient flow dU/dt = Z U, with Z_mu(x) = P[S_mu(x) U_mu(x)^+] (arXiv:1006.4518).
 *
 * S is 1 - 8 c1 times the plaquette staples plus c1 times the rectangle staples. Twelve of a
 * link's 18 rectangles have it in a long side. They are the staples of the two link pairs that
 * contain it, and are computed once for each pair.
 *
 * The stencils that run on towers give the new X, by which the launcher then rotates the link.
 */
#ifndef KERNELS_PHYSICS_FLOW_H
#define KERNELS_PHYSICS_FLOW_H

#include "kernels/physics/tower.h"
#include "kernels/stencil_job.h"

/* At an open boundary the spatial plaquettes have half weight and the force on spatial links is
 * doubled (arXiv:1206.2809, appendix B). */
INLINE double time_weight(const struct action_args *action, site x)
{
    const int t = coordinate(x, 3);
    const bool open = t == action->open_slices[0] || t == action->open_slices[1];
    return open ? 2 * action->time_weight : action->time_weight;
}

INLINE algebra loop_force(const struct stencil_job *job, site x, int mu, paths along, paths across)
{
    const matrix staples = staple_sum(x, mu, along, across, time_weight(&job->action, x));
    return antihermitian_part(product(staples, adjoint(own_link(along.field, x, mu))));
}

INLINE algebra plaquette_force(const struct stencil_job *job, site x, int mu, storey at)
{
    return gather_force(at, job->links, x, mu, time_weight(&job->action, x));
}

INLINE algebra rectangle_force(const struct stencil_job *job, site x, int mu, storey at)
{
    const algebra rectangles = algebra_add(own_algebra(job->own_force, x, mu), splat(1),
                                           from_behind(job->pair_force, job->links, x, mu));
    const double c1 = job->action.c1;
    return algebra_add(algebra_scaled(splat(c1), rectangles), splat(1 - 8 * c1),
                       plaquette_force(job, x, mu, at));
}

INLINE algebra previous_x(const struct stage_args *stage, site x, int mu)
{
    return stage->x_in ? own_algebra(stage->x_in, x, mu) : zero_algebra();
}

INLINE algebra next_x(const struct stage_args *stage, site x, int mu, algebra previous, algebra z,
                      real *tallies)
{
    if (stage->x_first) {
        algebra error = algebra_scaled(splat(stage->error_z), z);
        error = algebra_add(error, splat(stage->error_x), previous);
        error = algebra_add(error, splat(stage->error_first), own_algebra(stage->x_first, x, mu));
        tallies[TALLY_FORCE2] = algebra_dot(z, z);
        tallies[TALLY_ERROR2] = tallies[TALLY_LARGEST_ERROR2] = algebra_dot(error, error);
    }
    const algebra next = algebra_add(algebra_scaled(splat(stage->a), z), splat(stage->b), previous);
    if (stage->x_out)
        store_algebra(stage->x_out, x, mu, next);
    return next;
}

INLINE void rotate_link(const struct stencil_job *job, site x, int mu, algebra exponent)
{
    matrix u = rotated(exp_minus_one(exponent), own_link(job->links, x, mu));
    if (!job->stage.x_out)
        u = polished(u);
    store_link(job->out, x, mu, u);
}

INLINE algebra wilson_stage(const struct stencil_job *job, site x, int mu, storey at, real *tallies)
{
    const algebra previous = previous_x(&job->stage, x, mu);
    return next_x(&job->stage, x, mu, previous, plaquette_force(job, x, mu, at), tallies);
}

INLINE void link_pairs(const struct stencil_job *job, site x, int mu, real *tallies)
{
    (void)tallies;
    const matrix next = load_link(job->links, x, hop_along(x, mu, 1), stay(), mu);
    store_link(job->out, x, mu, product(own_link(job->links, x, mu), next));
}

/* The force on the pair that starts with this link; and in own_force, that and the force of the
 * rectangles that have this link as a short side. */
INLINE void pair_force(const struct stencil_job *job, site x, int mu, real *tallies)
{
    (void)tallies;
    const paths links = paths_of(job->links, 1), pairs = paths_of(job->pairs, 2);
    UNROLL_ON_GPU
    for (int short_side = 0; short_side < 2; short_side++) {
        algebra z = loop_force(job, x, mu, short_side ? links : pairs, short_side ? pairs : links);
        if (short_side)
            z = algebra_add(z, splat(1), own_algebra(job->out, x, mu));
        store_algebra(short_side ? job->own_force : job->out, x, mu, z);
    }
}

INLINE algebra rectangle_stage(const struct stencil_job *job, site x, int mu, storey at,
                               real *tallies)
{
    const algebra previous = previous_x(&job->stage, x, mu);
    return next_x(&job->stage, x, mu, previous, rectangle_force(job, x, mu, at), tallies);
}

INLINE algebra store_rectangle_force(const struct stencil_job *job, site x, int mu, storey at,
                                     real *tallies)
{
    (void)tallies;
    const algebra z = rectangle_force(job, x, mu, at);
    store_algebra(job->out, x, mu, z);
    return z;
}

/* Z <- (1 + D*_mu D_mu / 12) Z (arXiv:1508.05552). */
INLINE void zeuthen_stage(const struct stencil_job *job, site x, int mu, real *tallies)
{
    const algebra ahead = transported(own_link(job->links, x, mu),
                                      load_algebra(job->force, x, hop_along(x, mu, 1), mu));
    algebra z = algebra_scaled(splat(5.0 / 6), load_algebra(job->force, x, stay(), mu));
    z = algebra_add(z, splat(1.0 / 12), ahead);
    z = algebra_add(z, splat(1.0 / 12), from_behind(job->force, job->links, x, mu));
    const algebra previous = previous_x(&job->stage, x, mu);
    rotate_link(job, x, mu, next_x(&job->stage, x, mu, previous, z, tallies));
}

#endif
