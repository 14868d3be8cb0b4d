/* M_mu(x)_ij += the sum over k of w_k psi_k(x + hops mu)_i conj(psi_k(x)_j). */
#ifndef KERNELS_PHYSICS_OUTER_H
#define KERNELS_PHYSICS_OUTER_H

#include "kernels/physics/algebra.h"
#include "kernels/stencil_job.h"

INLINE real parity_weight(site x, enum parity parity)
{
    real weight = splat(1);
    FOR_LANES (l) {
        int sum = 0;
        FOR_UNROLLED (d, 4)
            sum += lane_coordinate(x, d, l);
        LANE(weight, l) = (sum & 1) == (parity == PARITY_ODD);
    }
    return weight;
}

INLINE void add_outer_products(const struct stencil_job *job, site x, int mu, real *tallies)
{
    (void)tallies;
    const struct outer_args *args = &job->outer;
    const real included = args->parity == PARITY_BOTH ? splat(1) : parity_weight(x, args->parity);
    const hop ahead = hop_along(x, mu, args->hops);
    real sum[MATRIX_REALS] = {0};
    if (args->accumulates)
        load_own(sum, MATRIX_REALS, job->out, x, mu);
    for (int k = 0; k < args->count; k++) {
        real near[ALGEBRA_REALS], far[ALGEBRA_REALS];
        load_neighbour(near, ALGEBRA_REALS, job->vectors[k / 4], x, stay(), stay(), k % 4);
        load_neighbour(far, ALGEBRA_REALS, job->vectors[k / 4], x, ahead, stay(), k % 4);
        const real weight = included * splat(args->weights[k]);
        FOR_ELEMENTS (i, j) {
            real *element = sum + 2 * (NC * i + j);
            const cplx z =
                add_times(cplx_of(element[0], element[1]), cplx_of(far[2 * i], far[2 * i + 1]),
                          scaled(weight, cplx_of(near[2 * j], -near[2 * j + 1])));
            element[0] = z.re;
            element[1] = z.im;
        }
    }
    store_own(sum, MATRIX_REALS, job->out, x, mu);
}

#endif
