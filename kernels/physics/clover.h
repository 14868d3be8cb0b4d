/* The plaquette, and E and Q from the clover F = P[sum of the four leaves] / 4.
 *
 * P[m^+] = -P[m], so the two leaves on either side of a link combine into that link times the
 * difference of its staples: ten products for a plane instead of twelve.
 *
 * Part k of a site takes the plane (k, t) and the spatial plane that is dual to it.
 */
#ifndef KERNELS_PHYSICS_CLOVER_H
#define KERNELS_PHYSICS_CLOVER_H

#include "kernels/physics/staple.h"
#include "kernels/stencil_job.h"

INLINE matrix staple_difference(site x, detour d, matrix upper)
{
    return add_completed(matrix_scaled(splat(-1), upper), lower_staple(x, d));
}

/* F_mu_nu from leaves with the given sides. `plaquette` is Re tr of the leaf towards +mu, +nu. */
INLINE algebra clover(site x, int mu, int nu, paths along, paths across, real *plaquette)
{
    const detour ahead = {along, across, mu, nu, stay(), hop_along(x, mu, along.length)};
    const matrix upper = completed(upper_staple(x, ahead));
    *plaquette = matrix_dot(own_link(along.field, x, mu), upper);
    const matrix around_ahead = staple_difference(x, ahead, upper);
    const algebra front =
        antihermitian_part(product(around_ahead, adjoint(own_link(along.field, x, mu))));

    const detour behind = {along, across, mu, nu, hop_along(x, mu, -along.length), stay()};
    const matrix around_behind = staple_difference(x, behind, completed(upper_staple(x, behind)));
    const matrix link_behind = load_link(along.field, x, behind.start, stay(), mu);
    const algebra back = antihermitian_part(product(adjoint(link_behind), around_behind));
    return algebra_scaled(splat(0.25), algebra_add(front, splat(1), back));
}

INLINE int plane_mu(int part, int temporal)
{
    return temporal ? part : (part + 1) % 3;
}

INLINE int plane_nu(int part, int temporal)
{
    return temporal ? 3 : (part + 2) % 3;
}

INLINE void measure_planes(const struct stencil_job *job, site x, int part, real *tallies)
{
    const paths links = paths_of(job->links, 1);
    algebra f = zero_algebra();
    KEEP_LOOP
    for (int temporal = 0; temporal < 2; temporal++) {
        const algebra dual = f;
        tallies[TALLY_PLAQUETTE_S] = tallies[TALLY_PLAQUETTE_T];
        f = clover(x, plane_mu(part, temporal), plane_nu(part, temporal), links, links,
                   &tallies[TALLY_PLAQUETTE_T]);
        if (temporal) {
            tallies[TALLY_ENERGY_S] = algebra_dot(dual, dual);
            tallies[TALLY_ENERGY_T] = algebra_dot(f, f);
            tallies[TALLY_CHARGE] = algebra_dot(dual, f);
        }
    }
}

/* The charge from 5/3 F - (F(2x1) + F(1x2)) / 6. */
INLINE void measure_improved_charge(const struct stencil_job *job, site x, int part, real *tallies)
{
    algebra f = zero_algebra();
    KEEP_LOOP
    for (int temporal = 0; temporal < 2; temporal++) {
        const algebra dual = f;
        f = zero_algebra();
        KEEP_LOOP
        for (int shape = 0; shape < 3; shape++) {
            const paths along = shape == 1 ? paths_of(job->pairs, 2) : paths_of(job->links, 1);
            const paths across = shape == 2 ? paths_of(job->pairs, 2) : paths_of(job->links, 1);
            real unused;
            f = algebra_add(f, splat(shape == 0 ? 5.0 / 3 : -1.0 / 6),
                            clover(x, plane_mu(part, temporal), plane_nu(part, temporal), along,
                                   across, &unused));
        }
        tallies[TALLY_CHARGE] = algebra_dot(dual, f);
    }
}

#endif
