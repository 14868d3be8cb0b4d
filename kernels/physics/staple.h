/* Links and staples of a resident field. A cells.h comes first.
 *
 * Staples are built from single links or from pairs U_mu(x) U_mu(x + mu), so the same code gives
 * plaquettes and both kinds of rectangle.
 */
#ifndef KERNELS_PHYSICS_STAPLE_H
#define KERNELS_PHYSICS_STAPLE_H

#include "kernels/physics/algebra.h"

/* A field of straight paths that are `length` links long. */
typedef struct {
    const void *field;
    int length;
} paths;

INLINE paths paths_of(const void *field, int length)
{
    paths result = {field, length};
    return result;
}

INLINE matrix link_from_rows(const real rows[LINK_REALS])
{
    matrix u = zero_matrix();
    FOR_UNROLLED (k, LINK_REALS / 2)
        u.e[k / NC][k % NC] = cplx_of(rows[2 * k], rows[2 * k + 1]);
    return completed(u);
}

/* The link in direction mu at the site that two hops, in different directions, reach from x. */
INLINE matrix load_link(const void *field, site x, hop first, hop second, int mu)
{
    real rows[LINK_REALS];
    load_neighbour(rows, LINK_REALS, field, x, first, second, mu);
    return link_from_rows(rows);
}

INLINE matrix own_link(const void *field, site x, int mu)
{
    return load_link(field, x, stay(), stay(), mu);
}

INLINE void store_link(void *field, site x, int mu, matrix u)
{
    real rows[LINK_REALS];
    FOR_UNROLLED (k, LINK_REALS / 2) {
        rows[2 * k] = u.e[k / NC][k % NC].re;
        rows[2 * k + 1] = u.e[k / NC][k % NC].im;
    }
    store_own(rows, LINK_REALS, field, x, mu);
}

INLINE algebra load_algebra(const void *field, site x, hop to, int mu)
{
    algebra q;
    load_neighbour(q.v, ALGEBRA_REALS, field, x, to, stay(), mu);
    return q;
}

INLINE algebra own_algebra(const void *field, site x, int mu)
{
    algebra q;
    load_own(q.v, ALGEBRA_REALS, field, x, mu);
    return q;
}

INLINE void store_algebra(void *field, site x, int mu, algebra q)
{
    store_own(q.v, ALGEBRA_REALS, field, x, mu);
}

/* A field in the algebra, brought to x from x - mu. */
INLINE algebra from_behind(const void *field, const void *links, site x, int mu)
{
    const hop back = hop_along(x, mu, -1);
    return transported(adjoint(load_link(links, x, back, stay(), mu)),
                       load_algebra(field, x, back, mu));
}

/* The way from x + start to x + end, both along mu, by a detour in direction nu. */
typedef struct {
    paths along, across;
    int mu, nu;
    hop start, end;
} detour;

/* The first NC - 1 rows of the staple on the side of +nu. */
INLINE matrix upper_staple(site x, detour d)
{
    const hop up = hop_along(x, d.nu, d.across.length);
    const matrix two_sides = product(load_link(d.across.field, x, d.start, stay(), d.nu),
                                     load_link(d.along.field, x, d.start, up, d.mu));
    return product(two_sides, adjoint(load_link(d.across.field, x, d.end, stay(), d.nu)));
}

/* The same on the side of -nu. */
INLINE matrix lower_staple(site x, detour d)
{
    const hop down = hop_along(x, d.nu, -d.across.length);
    const matrix two_sides = product(adjoint(load_link(d.across.field, x, d.start, down, d.nu)),
                                     load_link(d.along.field, x, d.start, down, d.mu));
    return product(two_sides, load_link(d.across.field, x, d.end, down, d.nu));
}

/* The six staples of the path from x in direction mu. Those that extend in time are weighted. */
INLINE matrix staple_sum(site x, int mu, paths along, paths across, double time_weight)
{
    matrix sum = zero_matrix();
    detour d = {along, across, mu, 0, stay(), hop_along(x, mu, along.length)};
    KEEP_LOOP
    for (int k = 2; k >= 0; k--) {
        d.nu = k + (k >= mu);
        sum = add_completed(sum, upper_staple(x, d));
        sum = add_completed(sum, lower_staple(x, d));
        if (d.nu == 3 && time_weight != 1)
            sum = matrix_scaled(splat(time_weight), sum);
    }
    return sum;
}

#endif
