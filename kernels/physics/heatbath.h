/* Heatbath and overrelaxation for the Wilson action, by SU(2) subgroups (Cabibbo and Marinari,
 * Phys. Lett. B119, 387). Links are updated in place: one direction and one colour of sites at a
 * time, so that no staple holds a link that is changing.
 */
#ifndef KERNELS_PHYSICS_HEATBATH_H
#define KERNELS_PHYSICS_HEATBATH_H

#include "kernels/physics/random.h"
#include "kernels/physics/staple.h"
#include "kernels/stencil_job.h"

/* [[a, b], [-conj b, conj a]] */
typedef struct {
    cplx a, b;
} quaternion;

INLINE quaternion quaternion_of(cplx a, cplx b)
{
    quaternion q = {a, b};
    return q;
}

INLINE quaternion quaternion_product(quaternion p, quaternion q)
{
    return quaternion_of(add_times(times(p.a, q.a), minus(p.b), conjugate(q.b)),
                         add_times(times(p.a, q.b), p.b, conjugate(q.a)));
}

INLINE quaternion quaternion_choose(mask condition, quaternion yes, quaternion no)
{
    return quaternion_of(cplx_choose(condition, yes.a, no.a), cplx_choose(condition, yes.b, no.b));
}

INLINE matrix rotate_rows(quaternion r, int i, int j, matrix m)
{
    FOR_UNROLLED (k, NC) {
        const cplx upper = m.e[i][k], lower = m.e[j][k];
        m.e[i][k] = add_times(times(r.a, upper), r.b, lower);
        m.e[j][k] = add_times(times(conjugate(r.a), lower), minus(conjugate(r.b)), upper);
    }
    return m;
}

enum { HEATBATH_KIND = 4, HEATBATH_TRIALS = 32, BLOCKS_PER_TRIAL = 3 };

/* An element of SU(2) with the weight exp(alpha Re a), or `unchanged` if every trial fails, which
 * does not depend on the link and so keeps the distribution.
 *
 * Kennedy and Pendleton (Phys. Lett. B156, 393) propose 1 - Re a as Gamma(3/2) / alpha: the squared
 * length of a Gaussian 3-vector, whose direction then serves too. A small alpha does better with
 * proposals that are uniform on the group. */
RARELY_CALLED quaternion draw_weighted(const struct heatbath_args *args, word site_number,
                                       int subgroup, real alpha, mask wanted, quaternion unchanged)
{
    const mask weak = alpha < splat(0.85);
    quaternion result = unchanged;
    KEEP_LOOP
    for (int trial = 0; trial < HEATBATH_TRIALS; trial++) {
        if (!any_lane(wanted))
            break;
        const word none = {0};
        const word block = none + (uint64_t)(((args->mu * 3 + subgroup) * HEATBATH_TRIALS + trial) *
                                             BLOCKS_PER_TRIAL);
        const cplx g = gaussian(draw(args->seed, args->update, HEATBATH_KIND, site_number, block));
        const cplx h =
            gaussian(draw(args->seed, args->update, HEATBATH_KIND, site_number, block + 1));
        const real u = draw(args->seed, args->update, HEATBATH_KIND, site_number, block + 2).u1;
        const real length2 = g.im * g.im + modulus2(h);
        const real a0 =
            choose(weak, g.re * inverse_root(length2 + g.re * g.re), splat(1) - length2 / alpha);
        const real margin = choose(weak, alpha * (a0 - splat(1)) - logarithm(u),
                                   splat(0.5) * (splat(1) + a0) - u * u);
        const mask accepted = wanted & (margin >= splat(0));
        const real factor = square_root(larger(splat(1) - a0 * a0, splat(0)) / length2);
        result = quaternion_choose(
            accepted, quaternion_of(cplx_of(a0, factor * g.im), scaled(factor, h)), result);
        wanted &= negated(accepted);
    }
    return result;
}

/* Along an odd extent the last site takes a third colour, since it neighbours the first. */
INLINE mask has_colour(site x, const struct heatbath_args *args, word *site_number)
{
    real found = splat(0);
    FOR_LANES (l) {
        int sum = 0;
        uint64_t number = 0;
        FOR_UNROLLED (k, 4) {
            const int c = lane_coordinate(x, 3 - k, l), extent = x.layout->dims[3 - k];
            sum += extent % 2 && c == extent - 1 ? 2 : c & 1;
            number = number * (uint64_t)extent + (uint64_t)c;
        }
        LANE(found, l) = (args->colours == 2 ? sum % 2 : sum % 3) == args->colour;
        LANE(*site_number, l) = number;
    }
    return busy_lanes(x) & (found != splat(0));
}

INLINE void heatbath_link(const struct stencil_job *job, site x, int part, real *tallies)
{
    (void)part, (void)tallies;
    const struct heatbath_args *args = &job->heatbath;
    word site_number = {0};
    const mask active = has_colour(x, args, &site_number);
    if (!any_lane(active))
        return;
    const paths links = paths_of(job->links, 1);
    const matrix staples = staple_sum(x, args->mu, links, links, 1);
    const matrix before = own_link(job->links, x, args->mu);
    matrix u = before, w = product(u, adjoint(staples));
    FOR_UNROLLED (subgroup, NC * (NC - 1) / 2) {
        const int i = subgroup == 1, j = subgroup == 0 ? 1 : 2;
        /* The subgroup sees only this part of w, which is `size` / 2 times an element of it. */
        const cplx a = plus(w.e[i][i], conjugate(w.e[j][j]));
        const cplx b = plus(w.e[i][j], minus(conjugate(w.e[j][i])));
        const real size = square_root(modulus2(a) + modulus2(b)), inverse = splat(1) / size;
        const quaternion one = quaternion_of(cplx_of(splat(1), splat(0)), cplx_zero());
        const quaternion back = quaternion_choose(
            size > splat(0), quaternion_of(scaled(inverse, conjugate(a)), scaled(-inverse, b)),
            one);
        const quaternion target =
            args->overrelax
                ? back
                : draw_weighted(args, site_number, subgroup, splat(args->beta / NC) * size, active,
                                quaternion_of(conjugate(back.a), minus(back.b)));
        const quaternion r = quaternion_product(target, back);
        u = rotate_rows(r, i, j, u);
        w = rotate_rows(r, i, j, w);
    }
    store_link(job->out, x, args->mu, matrix_choose(active, polished(u), before));
}

#endif
