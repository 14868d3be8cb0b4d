/* The force of the plaquettes, computing each of them once instead of four times.
 *
 * With F_mu,nu(x) = P[U_mu(x) U_nu(x + mu) U_mu(x + nu)^+ U_nu(x)^+] = -F_nu,mu(x),
 *
 *     Z_mu(x) = the sum over nu of U_nu(x - nu)^+ F_mu,nu(x - nu) U_nu(x - nu) - F_mu,nu(x).
 *
 * That takes a quarter less arithmetic than staples do. A launcher climbs a tower slice by slice:
 * it posts the slice's F on a board that stays in cache or in shared memory, and then each link
 * gathers its six.
 */
#ifndef KERNELS_PHYSICS_TOWER_H
#define KERNELS_PHYSICS_TOWER_H

#include "kernels/physics/staple.h"

/* The board's entries: for each cell the three temporal planes, then the three spatial ones; then
 * for the cells just behind the tower in x, y and z, the three planes that reach into it. */
enum {
    TEMPORAL_ENTRIES = 3 * TOWER_CELLS,
    OWN_ENTRIES = 6 * TOWER_CELLS,
    FIRST_BEHIND_Y = OWN_ENTRIES + (3 * TOWER_CELLS >> SHAPE_BITS(TOWER_SHAPE, 0)),
    FIRST_BEHIND_Z = FIRST_BEHIND_Y + (3 * TOWER_CELLS >> SHAPE_BITS(TOWER_SHAPE, 1)),
    ENTRIES = FIRST_BEHIND_Z + (3 * TOWER_CELLS >> SHAPE_BITS(TOWER_SHAPE, 2)),
    NOT_BEHIND = 4,
};

/* The first `alternating` entries have a second slot, for odd slices. The temporal ones need it,
 * since the next slice gathers them too. */
typedef struct {
    void *slots;
    int alternating;
} board;

INLINE int slot_of(board on, int entry, int t)
{
    return entry < on.alternating && t & 1 ? ENTRIES + entry : entry;
}

/* The plaquette in the plane mu < nu, at x or one step behind it. */
typedef struct {
    site x;
    int entry, mu, nu, behind;
    bool inside; /* the lattice */
} posting;

INLINE int first_behind(int d)
{
    return d == 0 ? OWN_ENTRIES : d == 1 ? FIRST_BEHIND_Y : FIRST_BEHIND_Z;
}

/* The step in the number of a tower's cell that goes with one in direction d, as a shift. */
INLINE int cell_shift(int d)
{
    return (d > 0) * SHAPE_BITS(TOWER_SHAPE, 0) + (d > 1) * SHAPE_BITS(TOWER_SHAPE, 1);
}

INLINE posting posting_of(const struct layout *layout, struct tile tower, int entry)
{
    posting p;
    int cell = entry % TOWER_CELLS;
    if (entry < OWN_ENTRIES) {
        const int plane = entry / TOWER_CELLS;
        p.mu = plane < 3 ? plane : plane == 3;
        p.nu = plane < 3 ? 3 : plane == 5 ? 1 : 2;
        p.behind = NOT_BEHIND;
    } else {
        const int d = (entry >= FIRST_BEHIND_Y) + (entry >= FIRST_BEHIND_Z);
        const int spread = (entry - first_behind(d)) << SHAPE_BITS(TOWER_SHAPE, d);
        const int low = (entry - first_behind(d)) & ((1 << cell_shift(d)) - 1);
        const int k = spread / TOWER_CELLS, other = k + (k >= d);
        cell = spread % TOWER_CELLS - (low << SHAPE_BITS(TOWER_SHAPE, d)) + low;
        p.mu = other < d ? other : d;
        p.nu = other < d ? d : other;
        p.behind = d;
    }
    p.entry = entry;
    p.inside = site_in_tile(layout, TOWER_SHAPE, tower, cell, &p.x);
    return p;
}

/* For `level` slices above the tower's lowest; at -1, only a temporal entry. */
INLINE void post_plaquette(board on, const void *links, posting p, int level)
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
    store_slot(antihermitian_part(completed(loop)).v, ALGEBRA_REALS, on.slots,
               slot_of(on, p.entry, level));
}

INLINE algebra posted(board on, int entry, int level)
{
    algebra f;
    load_slot(f.v, ALGEBRA_REALS, on.slots, slot_of(on, entry, level));
    return f;
}

/* The entry that lies one step behind a cell's own, in a spatial direction nu. */
INLINE int entry_behind(int own, int mu, int nu)
{
    const int cell = own % TOWER_CELLS, bits = SHAPE_BITS(TOWER_SHAPE, nu);
    const int low = cell & ((1 << cell_shift(nu)) - 1);
    if (cell >> cell_shift(nu) & ((1 << bits) - 1))
        return own - (1 << cell_shift(nu));
    return first_behind(nu) + (((mu - (mu > nu)) * TOWER_CELLS + cell - low) >> bits) + low;
}

/* Where a site stands in its tower. */
typedef struct {
    board on;
    int cell, level;
} storey;

/* The temporal planes are weighted for spatial links. */
INLINE algebra gather_force(storey at, const void *links, site x, int mu, double time_weight)
{
    algebra z = zero_algebra();
    UNROLL_ON_GPU
    for (int k = 0; k < 3; k++) {
        const int nu = k + (k >= mu), plane = nu == 3 ? mu : mu == 3 ? nu : 6 - mu - nu;
        const int own = plane * TOWER_CELLS + at.cell;
        const algebra behind =
            posted(at.on, nu == 3 ? own : entry_behind(own, mu, nu), at.level - (nu == 3));
        const matrix link = load_link(links, x, hop_along(x, nu, -1), stay(), nu);
        const real weight = splat(nu == 3 ? time_weight : mu < nu ? 1 : -1);
        z = algebra_add(z, weight, transported(adjoint(link), behind));
        z = algebra_add(z, -weight, posted(at.on, own, at.level));
    }
    return z;
}

#endif
