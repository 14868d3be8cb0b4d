/* Random fermion fields, momenta and links. qcd-gauss(1) says which block gives which number. */
#ifndef KERNELS_PHYSICS_NOISE_H
#define KERNELS_PHYSICS_NOISE_H

#include "kernels/physics/random.h"
#include "kernels/physics/update.h"

/* The lattice site and the part of it for each lane's item. */
INLINE void split_items(items it, uint32_t parts, word *site, word *part)
{
    word item = {0};
    FOR_LANES (l)
        LANE(item, l) = (uint64_t)item_in_lane(it, l);
    /* A division, exact while item times parts is below 2^31. */
    const word in_batch = multiply_wide(item, (0x80000000U + parts - 1) / parts) >> 31;
    *site = in_batch + (uint64_t)(it.job->first + it.first_site);
    *part = item - multiply_wide(in_batch, parts);
}

INLINE uniforms draw_for(const struct noise_args *args, word site, word component)
{
    return draw(args->seed, args->field, args->kind, site, component);
}

/* +1 where u is in (0, 1/2], else -1. */
INLINE real sign_of_half(real u)
{
    return choose(u <= splat(0.5), splat(1), splat(-1));
}

INLINE void noise_component(items it)
{
    const struct noise_args *args = &it.job->args.noise;
    word site, component;
    split_items(it, (uint32_t)it.job->out.reals / 2, &site, &component);
    const uniforms u = draw_for(args, site, component);
    cplx z;
    if (args->noise == NOISE_GAUSS)
        z = gaussian(u);
    else if (args->noise == NOISE_U1)
        z = turn(u.u1);
    else if (args->noise == NOISE_Z2)
        z = cplx_of(sign_of_half(u.u1), splat(0));
    else
        z = scaled(splat(M_SQRT1_2), cplx_of(sign_of_half(u.u1), sign_of_half(u.u2)));
    scatter_cplx(items_in(it.out, it, 2), 0, z);
}

/* width times the sum of p_a lambda_a, with the Pauli or Gell-Mann matrices. */
INLINE algebra random_momentum(const struct noise_args *args, word site, word mu)
{
    real p[ALGEBRA_REALS];
    FOR_UNROLLED (j, ALGEBRA_REALS / 2) {
        const cplx z = gaussian(draw_for(args, site, mu * (ALGEBRA_REALS / 2) + (uint64_t)j));
        p[2 * j] = splat(M_SQRT2 * args->width) * z.re;
        p[2 * j + 1] = splat(M_SQRT2 * args->width) * z.im;
    }
#if NC == 2
    const algebra q = {{p[0], -p[1], p[2], splat(0)}};
#else
    const real eighth = p[7] * splat(0.57735026918962576);
    const algebra q = {{p[0], -p[1], p[3], -p[4], p[5], -p[6], eighth + p[2], eighth - p[2]}};
#endif
    return q;
}

/* Orthonormalised Gaussian rows are uniform on the group. */
INLINE matrix haar_link(const struct noise_args *args, word site, word mu)
{
    matrix u = zero_matrix();
    FOR_UNROLLED (k, LINK_REALS / 2)
        u.e[k / NC][k % NC] = gaussian(draw_for(args, site, mu * (LINK_REALS / 2) + (uint64_t)k));
    return polished(orthonormalised(u, inverse_root));
}

INLINE void random_link(items it)
{
    const struct noise_args *args = &it.job->args.noise;
    word site, mu;
    split_items(it, 4, &site, &mu);
    if (args->matrix == RANDOM_HAAR) {
        put_matrix(it, haar_link(args, site, mu));
        return;
    }
    const algebra p = random_momentum(args, site, mu);
    put_matrix(it, args->matrix == RANDOM_MOMENTUM ? hermitian_matrix(p)
                                                   : plus_identity(large_exp_minus_one(p), 1));
}

#endif
