/* The force of the plaquettes, computing each of them once instead of four times.
 *
 * With F_mu,nu(x) = P[U_mu(x) U_nu(x + mu) U_mu(x + nu)^+ U_nu(x)^+] = -F_nu,mu(x),
 *
 *     Z_mu(x) = the sum over nu of U_nu(x - nu)^+ F_mu,nu(x - nu) U_nu(x - nu) - F_mu,nu(x).
 *
 * In SU(3) that is 1,100 operations per link, where six staples take 1,500. A launcher goes up a
 * column of 8 x 4 x 4 sites slice by slice. It puts the slice's F into a cache, which is shared
 * memory on a GPU, and then each link gathers its six. Seen in two directions:
 *
 *         b | o o o o o o o o       o  a site of the column: all 6 planes
 *         b | o o o o o o o o       b  a site just behind it in direction d: the 3 planes
 *           +----------------          with d, which the neighbouring column computes too
 *             b b b b b b b b
 *
 *     entries   [o: xt yt zt] [o: yz xz xy] [b in x] [b in y] [b in z] [a second copy, for odd t]
 *
 * The next slice gathers the temporal planes again, so at least those have the second copy.
 */
#ifndef KERNELS_STENCIL_PLAQUETTE_CACHE_H
#define KERNELS_STENCIL_PLAQUETTE_CACHE_H

#include "kernels/stencil/fields.h"

enum {
    SHORT_BITS = 2,                          /* log2 of a column's two short extents */
    FACE_SITES = COLUMN_SITES >> SHORT_BITS, /* across either of them; half across the long one */
    TEMPORAL_ENTRIES = 3 * COLUMN_SITES,
    OWN_ENTRIES = 6 * COLUMN_SITES,
    ENTRIES = OWN_ENTRIES + 3 * (2 * FACE_SITES + FACE_SITES / 2),
    NOT_BEHIND = 4,
};

typedef struct {
    void *memory;
    int doubled;   /* the first so many entries have a second copy */
    int long_axis; /* of the column */
} plaquette_cache;

INLINE plaquette_cache cache_for(struct tile column, void *memory, int doubled)
{
    const plaquette_cache cache = {memory, doubled,
                                   column.bits[0] > SHORT_BITS   ? 0
                                   : column.bits[1] > SHORT_BITS ? 1
                                                                 : 2};
    return cache;
}

/* Coordinate d of a site takes this many bits of its number in the column, from this one up. */
INLINE int bits_of_axis(plaquette_cache cache, int d)
{
    return SHORT_BITS + (d == cache.long_axis);
}

INLINE int first_bit_of_axis(plaquette_cache cache, int d)
{
    return SHORT_BITS * d + (d > cache.long_axis);
}

INLINE int first_entry_behind(plaquette_cache cache, int d)
{
    return OWN_ENTRIES + 3 * (FACE_SITES * d - (d > cache.long_axis ? FACE_SITES / 2 : 0));
}

/* A site's number in the face across d is its number in the column without the bits of d. */
INLINE int face_from_column(plaquette_cache cache, int d, int number)
{
    const int first = first_bit_of_axis(cache, d), below = number & ((1 << first) - 1);
    return (number >> (first + bits_of_axis(cache, d)) << first) + below;
}

INLINE int column_from_face(plaquette_cache cache, int d, int number)
{
    const int first = first_bit_of_axis(cache, d), below = number & ((1 << first) - 1);
    return (number >> first << (first + bits_of_axis(cache, d))) + below;
}

INLINE int copy_for(plaquette_cache cache, int entry, int level)
{
    return entry < cache.doubled && level & 1 ? ENTRIES + entry : entry;
}

/* The plaquette of an entry: in the plane mu < nu, at x or one step behind it. */
typedef struct {
    site x;
    int entry, mu, nu, behind;
    bool inside; /* the lattice */
} plaquette;

INLINE plaquette plaquette_of(const struct layout *layout, struct tile column,
                              plaquette_cache cache, int entry)
{
    plaquette p;
    int number = entry % COLUMN_SITES;
    if (entry < OWN_ENTRIES) {
        const int plane = entry / COLUMN_SITES;
        p.mu = plane < 3 ? plane : plane == 3;
        p.nu = plane < 3 ? 3 : plane == 5 ? 1 : 2;
        p.behind = NOT_BEHIND;
    } else {
        const int d =
            (entry >= first_entry_behind(cache, 1)) + (entry >= first_entry_behind(cache, 2));
        const int face_sites = COLUMN_SITES >> bits_of_axis(cache, d);
        const int k = (entry - first_entry_behind(cache, d)) / face_sites, other = k + (k >= d);
        number = column_from_face(cache, d, (entry - first_entry_behind(cache, d)) % face_sites);
        p.mu = other < d ? other : d;
        p.nu = other < d ? d : other;
        p.behind = d;
    }
    p.entry = entry;
    p.inside = site_in_tile(layout, column, number, &p.x);
    return p;
}

/* For `level` slices above the column's lowest; at -1, only a temporal entry. */
INLINE void cache_plaquette(plaquette_cache cache, struct lattice_field links, plaquette p,
                            int level)
{
    const site x = later(p.x, level < 0 ? 0 : level);
    const int behind = level < 0 ? 3 : p.behind;
    const hop along_mu = hop_along(x, p.mu, behind == p.mu ? -1 : 1);
    const hop along_nu = hop_along(x, p.nu, behind == p.nu ? -1 : 1);
    const hop left = behind == p.mu ? along_mu : stay(), right = behind == p.mu ? stay() : along_mu;
    const hop low = behind == p.nu ? along_nu : stay(), high = behind == p.nu ? stay() : along_nu;
    matrix loop =
        product(load_link(links, x, left, low, p.mu), load_link(links, x, right, low, p.nu));
    loop = product(loop, adjoint(load_link(links, x, left, high, p.mu)));
    loop = product(loop, adjoint(load_link(links, x, left, low, p.nu)));
    store_cached(antihermitian_part(completed(loop)).v, ALGEBRA_REALS, cache.memory,
                 copy_for(cache, p.entry, level));
}

INLINE algebra cached(plaquette_cache cache, int entry, int level)
{
    algebra f;
    load_cached(f.v, ALGEBRA_REALS, cache.memory, copy_for(cache, entry, level));
    return f;
}

/* The entry of the plane (mu, nu) one step behind a site, for a spatial nu. */
INLINE int entry_behind(plaquette_cache cache, int own_entry, int mu, int nu)
{
    const int number = own_entry % COLUMN_SITES, first = first_bit_of_axis(cache, nu);
    const int bits = bits_of_axis(cache, nu);
    if (number >> first & ((1 << bits) - 1))
        return own_entry - (1 << first);
    return first_entry_behind(cache, nu) + (mu - (mu > nu)) * (COLUMN_SITES >> bits) +
           face_from_column(cache, nu, number);
}

/* The cache as one site sees it. */
typedef struct {
    plaquette_cache cache;
    int number, level;
} plaquettes;

/* Z, with the temporal planes weighted for spatial links. */
INLINE algebra plaquette_force(plaquettes at, struct lattice_field links, site x, int mu,
                               double time_weight)
{
    algebra z = zero_algebra();
    UNROLL_ON_GPU
    for (int k = 0; k < 3; k++) {
        const int nu = k + (k >= mu), plane = nu == 3 ? mu : mu == 3 ? nu : 6 - mu - nu;
        const int own = plane * COLUMN_SITES + at.number;
        const algebra behind = cached(at.cache, nu == 3 ? own : entry_behind(at.cache, own, mu, nu),
                                      at.level - (nu == 3));
        const matrix link = load_link(links, x, hop_along(x, nu, -1), stay(), nu);
        const real weight = splat(nu == 3 ? time_weight : mu < nu ? 1 : -1);
        z = algebra_add(z, weight, transported(adjoint(link), behind));
        z = algebra_add(z, -weight, cached(at.cache, own, at.level));
    }
    return z;
}

#endif
