/* M_mu(x)_ij += the sum over k of w_k psi_k(x + hops mu)_i conj(psi_k(x)_j). */
#ifndef KERNELS_PHYSICS_OUTER_H
#define KERNELS_PHYSICS_OUTER_H

#include "kernels/physics/items.h"

INLINE addresses vector_sites(const double *vector, const uint32_t sites[LANES])
{
    addresses at;
    FOR_LANES (l)
        at.lane[l] = (double *)vector + (size_t)sites[l] * 2 * NC;
    return at;
}

INLINE void outer_link(items it)
{
    const struct site_job *job = it.job;
    const struct outer_args *args = &job->args.outer;
    uint32_t here[LANES], there[LANES];
    real included = splat(0);
    FOR_LANES (l) {
        const int link = item_in_lane(it, l);
        here[l] = (uint32_t)(job->first + it.first_site + link / 4);
        there[l] = shifted(job->dims, here[l], link % 4, (uint32_t)args->hops);
        LANE(included, l) = has_parity(job, here[l]);
    }
    matrix sum = job->in.data ? item_matrix(it.in, it) : zero_matrix();
    for (int k = 0; k < args->count; k++) {
        const addresses near = vector_sites(args->vectors[k], here);
        const addresses far = vector_sites(args->vectors[k], there);
        cplx right[NC];
        FOR_UNROLLED (j, NC)
            right[j] = scaled(included * splat(args->weights[k]), conjugate(gather_cplx(near, j)));
        FOR_UNROLLED (i, NC) {
            const cplx left = gather_cplx(far, i);
            FOR_UNROLLED (j, NC)
                sum.e[i][j] = add_times(sum.e[i][j], left, right[j]);
        }
    }
    put_matrix(it, sum);
}

#endif
