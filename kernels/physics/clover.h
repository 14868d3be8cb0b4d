/* The plaquette, and E and Q from the clover F = P[sum of the four leaves] / 4.
 *
 * P[m^+] = -P[m], so the two leaves on either side of a link combine into the difference of its
 * staples. A clover is two such pairs, and each pair belongs to the clovers at both ends of its
 * link. So a first pass stores the pairs, and a second adds them.
 *
 * Part k of a site takes the plane (k, t) and the spatial plane that is dual to it.
 */
#ifndef KERNELS_PHYSICS_CLOVER_H
#define KERNELS_PHYSICS_CLOVER_H

#include "kernels/physics/staple.h"
#include "kernels/stencil_job.h"

/* Based at the detour's start, and divided by 4. `plaquette` is Re tr of the upper leaf. */
INLINE algebra leaf_pair(site x, detour d, real *plaquette)
{
    const matrix upper = completed(upper_staple(x, d));
    const matrix difference = add_completed(matrix_scaled(splat(-1), upper), lower_staple(x, d));
    const matrix link = load_link(d.along.field, x, d.start, stay(), d.mu);
    *plaquette = matrix_dot(link, upper);
    return algebra_scaled(splat(0.25), antihermitian_part(product(difference, adjoint(link))));
}

INLINE detour plane_detour(site x, int part, int temporal, paths along, paths across)
{
    const int mu = temporal ? part : (part + 1) % 3, nu = temporal ? 3 : (part + 2) % 3;
    const detour d = {along, across, mu, nu, stay(), hop_along(x, mu, along.length)};
    return d;
}

INLINE void store_leaves(const struct stencil_job *job, site x, int part, real *tallies)
{
    const paths links = paths_of(job->links, 1);
    KEEP_LOOP
    for (int temporal = 0; temporal < 2; temporal++) {
        const detour d = plane_detour(x, part, temporal, links, links);
        tallies[TALLY_PLAQUETTE_S] = tallies[TALLY_PLAQUETTE_T];
        store_algebra(job->leaves[temporal], x, d.mu, leaf_pair(x, d, &tallies[TALLY_PLAQUETTE_T]));
    }
}

INLINE void add_clovers(const struct stencil_job *job, site x, int part, real *tallies)
{
    algebra f[2];
    FOR_UNROLLED (temporal, 2) {
        const int mu = temporal ? part : (part + 1) % 3;
        f[temporal] = algebra_add(load_algebra(job->leaves[temporal], x, stay(), mu), splat(1),
                                  from_behind(job->leaves[temporal], job->links, x, mu));
    }
    tallies[TALLY_ENERGY_S] = algebra_dot(f[0], f[0]);
    tallies[TALLY_ENERGY_T] = algebra_dot(f[1], f[1]);
    tallies[TALLY_CHARGE] = algebra_dot(f[0], f[1]);
}

/* In one pass, for leaves of any shape. */
INLINE algebra whole_clover(site x, detour d)
{
    const hop back = hop_along(x, d.mu, -d.along.length), forth = d.end;
    algebra f = zero_algebra();
    KEEP_LOOP
    for (int ahead = 0; ahead < 2; ahead++) {
        real unused;
        d.start = ahead ? stay() : back;
        d.end = ahead ? forth : stay();
        f = algebra_add(f, splat(1), leaf_pair(x, d, &unused));
        if (!ahead)
            f = transported(adjoint(load_link(d.along.field, x, back, stay(), d.mu)), f);
    }
    return f;
}

/* The charge from 5/3 F - (F(2x1) + F(1x2)) / 6. */
INLINE void improved_charge(const struct stencil_job *job, site x, int part, real *tallies)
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
            f = algebra_add(f, splat(shape == 0 ? 5.0 / 3 : -1.0 / 6),
                            whole_clover(x, plane_detour(x, part, temporal, along, across)));
        }
        tallies[TALLY_IMPROVED_CHARGE] = algebra_dot(dual, f);
    }
}

#endif
