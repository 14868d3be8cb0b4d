/* What qcd-info reports, site by site. The matrices are taken as they are, unitary or not. */
#ifndef KERNELS_PHYSICS_SURVEY_H
#define KERNELS_PHYSICS_SURVEY_H

#include "kernels/physics/project.h"

/* The sites that neighbour the lanes' own in direction mu, or those themselves for mu < 0. */
INLINE addresses surveyed_sites(items it, int mu)
{
    const struct site_job *job = it.job;
    const double *slice = mu == 3 ? job->args.survey.next_slice : job->args.survey.slice;
    addresses at;
    FOR_LANES (l) {
        uint32_t s = (uint32_t)(job->first + it.first_site + item_in_lane(it, l));
        if (mu >= 0 && mu < 3)
            s = shifted(job->dims, s, mu, 1);
        at.lane[l] = (double *)slice + (size_t)s * 4 * MATRIX_REALS;
    }
    return at;
}

INLINE matrix link_at(addresses sites, int mu)
{
    FOR_LANES (l)
        sites.lane[l] += mu * MATRIX_REALS;
    return gather_rows(sites, NC);
}

INLINE void survey_site(items it)
{
    real values[SURVEY_VALUES];
    FOR_UNROLLED (k, SURVEY_VALUES)
        values[k] = splat(0);
    const addresses own = surveyed_sites(it, -1);
    addresses ahead[4];
    matrix u[4];
    KEEP_LOOP
    for (int mu = 0; mu < 4; mu++) {
        ahead[mu] = surveyed_sites(it, mu);
        u[mu] = link_at(own, mu);
        const inspection seen = inspect(u[mu]);
        values[SURVEY_NORM] += seen.norm2;
        values[SURVEY_ZERO_LINKS] += choose(is_zero(seen), splat(1), splat(0));
        values[SURVEY_DISTANCE] = larger(squared_distance(seen), values[SURVEY_DISTANCE]);
        values[SURVEY_UNITARITY] =
            larger(choose(is_zero(seen), splat(0), seen.unitarity2), values[SURVEY_UNITARITY]);
        FOR_UNROLLED (i, NC)
            values[SURVEY_TRACES] += u[mu].e[i][i].re;
        KEEP_LOOP
        for (int nu = 0; nu < mu; nu++)
            values[SURVEY_PLAQUETTES] += matrix_dot(product(u[mu], link_at(ahead[mu], nu)),
                                                    product(u[nu], link_at(ahead[nu], mu)));
    }
    values[SURVEY_DISTANCE] = square_root(values[SURVEY_DISTANCE]);
    values[SURVEY_UNITARITY] = square_root(values[SURVEY_UNITARITY]);
    FOR_UNROLLED (k, SURVEY_VALUES)
        scatter(items_in(it.out, it, SURVEY_VALUES), k, values[k]);
}

INLINE void site_norm(items it)
{
    const addresses at = items_in(it.in, it, it.job->in.reals);
    real sum = splat(0);
    for (int k = 0; k < it.job->in.reals; k++)
        sum += gather(at, k) * gather(at, k);
    scatter(items_in(it.out, it, 1), 0, sum);
}

#endif
