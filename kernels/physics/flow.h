/* The gradient flow dU/dt = Z U, with Z_mu(x) = P[S_mu(x) U_mu(x)^+] (arXiv:1006.4518).
 *
 * S is 1 - 8 c1 times the plaquette staples plus c1 times the rectangle staples. Twelve of a
 * link's 18 rectangles have it in a long side. They are the staples of the two link pairs that
 * contain it, and are computed once for each pair.
 */
#ifndef KERNELS_PHYSICS_FLOW_H
#define KERNELS_PHYSICS_FLOW_H

#include "kernels/physics/staple.h"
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

INLINE algebra rectangle_force(const struct stencil_job *job, site x, int mu)
{
    const paths links = paths_of(job->links, 1);
    const double c1 = job->action.c1;
    algebra z = zero_algebra();
    KEEP_LOOP
    for (int height = 2; height >= 1; height--) {
        const paths across = paths_of(height == 2 ? job->pairs : job->links, height);
        z = algebra_add(z, splat(height == 2 ? c1 : 1 - 8 * c1),
                        loop_force(job, x, mu, links, across));
    }
    z = algebra_add(z, splat(c1), load_algebra(job->pair_force, x, stay(), mu));
    return algebra_add(z, splat(c1), from_behind(job->pair_force, job->links, x, mu));
}

INLINE void advance_link(const struct stencil_job *job, site x, int mu, algebra z, real *tallies)
{
    const struct stage_args *stage = &job->stage;
    algebra exponent = algebra_scaled(splat(stage->a), z);
    if (stage->x_in) {
        const algebra previous = own_algebra(stage->x_in, x, mu);
        exponent = algebra_add(exponent, splat(stage->b), previous);
        if (stage->x_first) {
            algebra error = algebra_scaled(splat(stage->error_z), z);
            error = algebra_add(error, splat(stage->error_x), previous);
            error =
                algebra_add(error, splat(stage->error_first), own_algebra(stage->x_first, x, mu));
            tallies[TALLY_FORCE2] = algebra_dot(z, z);
            tallies[TALLY_ERROR2] = tallies[TALLY_LARGEST_ERROR2] = algebra_dot(error, error);
        }
    }
    if (stage->x_out)
        store_algebra(stage->x_out, x, mu, exponent);
    matrix u = rotated(exp_minus_one(exponent), own_link(job->links, x, mu));
    if (!stage->x_out)
        u = polished(u);
    store_link(job->out, x, mu, u);
}

INLINE void wilson_stage(const struct stencil_job *job, site x, int mu, real *tallies)
{
    const paths links = paths_of(job->links, 1);
    advance_link(job, x, mu, loop_force(job, x, mu, links, links), tallies);
}

INLINE void link_pairs(const struct stencil_job *job, site x, int mu, real *tallies)
{
    (void)tallies;
    const matrix next = load_link(job->links, x, hop_along(x, mu, 1), stay(), mu);
    store_link(job->out, x, mu, product(own_link(job->links, x, mu), next));
}

INLINE void pair_force(const struct stencil_job *job, site x, int mu, real *tallies)
{
    (void)tallies;
    store_algebra(job->out, x, mu,
                  loop_force(job, x, mu, paths_of(job->pairs, 2), paths_of(job->links, 1)));
}

INLINE void rectangle_stage(const struct stencil_job *job, site x, int mu, real *tallies)
{
    advance_link(job, x, mu, rectangle_force(job, x, mu), tallies);
}

INLINE void store_rectangle_force(const struct stencil_job *job, site x, int mu, real *tallies)
{
    (void)tallies;
    store_algebra(job->out, x, mu, rectangle_force(job, x, mu));
}

/* Z <- (1 + D*_mu D_mu / 12) Z (arXiv:1508.05552). */
INLINE void zeuthen_stage(const struct stencil_job *job, site x, int mu, real *tallies)
{
    const algebra ahead = transported(own_link(job->links, x, mu),
                                      load_algebra(job->force, x, hop_along(x, mu, 1), mu));
    algebra z = algebra_scaled(splat(5.0 / 6), load_algebra(job->force, x, stay(), mu));
    z = algebra_add(z, splat(1.0 / 12), ahead);
    z = algebra_add(z, splat(1.0 / 12), from_behind(job->force, job->links, x, mu));
    advance_link(job, x, mu, z, tallies);
}

#endif
