/* exp(i Q) for any Q, and the momentum update U <- exp(i step P) U. */
#ifndef KERNELS_PHYSICS_UPDATE_H
#define KERNELS_PHYSICS_UPDATE_H

#include "kernels/physics/algebra.h"
#include "kernels/physics/project.h"

/* The largest sqrt(tr Q^2) that is accepted. Rounding has then taken half the digits. */
#define EXPONENT_LIMIT 1e8

INLINE matrix plus_identity(matrix m, double factor)
{
    FOR_ELEMENTS (i, j)
        m.e[i][j] = plus(m.e[i][j], cplx_of(splat(i == j ? factor : 0), splat(0)));
    return m;
}

/* exp(i Q) - 1 by scaling and squaring. */
INLINE matrix large_exp_minus_one(algebra q)
{
    real norm2 = algebra_dot(q, q), halvings = splat(0), factor = splat(1);
    KEEP_LOOP
    for (int k = 0; k < 30; k++) {
        const mask large = norm2 > splat(1.5);
        if (!any_lane(large))
            break;
        halvings += choose(large, splat(1), splat(0));
        factor *= choose(large, splat(0.5), splat(1));
        norm2 *= choose(large, splat(0.25), splat(1));
    }
    matrix e = exp_minus_one(algebra_scaled(factor, q));
    const mask squared = halvings > splat(0);
    if (!any_lane(squared))
        return e;
    KEEP_LOOP
    for (int k = 0; any_lane(halvings > splat(k)); k++)
        e = matrix_choose(halvings > splat(k), matrix_add(product(e, e), splat(2), e), e);
    return matrix_choose(squared, plus_identity(polished(plus_identity(e, 1)), -1), e);
}

INLINE void update_link(items it)
{
    const matrix p = item_matrix(it.with, it);
    matrix i_p;
    FOR_ELEMENTS (i, j)
        i_p.e[i][j] = cplx_of(-p.e[i][j].im, p.e[i][j].re);
    const algebra momentum = antihermitian_part(i_p);
    const matrix rest = matrix_add(p, splat(-1), hermitian_matrix(momentum));
    const real size2 = matrix_dot(p, p);
    const double slack = it.job->with.encoding == ENCODING_HALF ? 1e-2 : 1e-5;
    const mask hermitian = matrix_dot(rest, rest) <= splat(slack * slack) * size2;
    const algebra exponent = algebra_scaled(splat(it.job->args.step), momentum);
    const mask moderate = algebra_dot(exponent, exponent) < splat(EXPONENT_LIMIT * EXPONENT_LIMIT);

    const matrix u = item_matrix(it.in, it);
    const inspection seen = inspect(u);
    real verdict = final_verdict(seen, near_verdict(seen));
    verdict = verdict_if(negated(moderate), VERDICT_HUGE_EXPONENT, verdict);
    verdict = verdict_if(negated(hermitian), VERDICT_NOT_HERMITIAN, verdict);
    put_link_verdicts(it, verdict_if(is_not_finite(size2), VERDICT_NOT_FINITE_MOMENTUM, verdict));
    put_matrix(it, rotated(large_exp_minus_one(exponent), u));
}

#endif
