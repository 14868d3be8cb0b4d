/* Loads and stores of a resident field on the CPU: [cell][mu][real][lane]. */
#ifndef KERNELS_CPU_CELLS_H
#define KERNELS_CPU_CELLS_H

#include "kernels/cpu/lanes.h"

#include "kernels/site.h"

#include <string.h>

typedef const struct lane_hop *hop;

INLINE hop stay(void)
{
    static const struct lane_hop none;
    return &none;
}

INLINE hop hop_along(site x, int d, int n)
{
    return &x.layout->lane_hops[hop_entry(x, d, n)];
}

INLINE real *reals_at(const void *field, int count, int cell, int mu)
{
    return (real *)field + ((size_t)cell * 4 + (size_t)mu) * (size_t)count;
}

INLINE scalar *first_scalar(void *field, int count, struct home home, int mu)
{
    return (scalar *)reals_at(field, count, home.cell, mu) + home.lane;
}

/* From the first scalar of a slot to its k-th. */
INLINE int scalar_offset(int k)
{
    return k * LANES;
}

/* A stencil has more streams than the hardware follows. Asking, at every access, for the same
 * part of the next cell halves the time of a step. */
INLINE void prefetch_next_cell(const real *at, int count)
{
    FOR_UNROLLED (line, (count * VECTOR_BYTES + 63) / 64)
        __builtin_prefetch((const char *)(at + 4 * count) + 64 * line);
}

INLINE mask per_lane(const int32_t values[MAX_LANES])
{
    int32_t narrow __attribute__((vector_size(4 * LANES)));
    memcpy(&narrow, values, sizeof narrow);
    return __builtin_convertvector(narrow, mask);
}

INLINE real shuffled(real v, mask from)
{
#ifdef __clang__
    real result;
    FOR_LANES (l)
        result[l] = v[from[l]];
    return result;
#else
    return __builtin_shuffle(v, from);
#endif
}

INLINE mask source_lanes(hop first, hop second)
{
    static const int32_t own[MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return per_lane(own) + per_lane(first->lane) + per_lane(second->lane);
}

/* Collects lanes that come from several cells: one pass for each of those. */
RARELY_CALLED void collect_lanes(real *to, int count, const real *own, hop first, hop second)
{
    const mask from = source_lanes(first, second);
    const mask cells = per_lane(first->cell) + per_lane(second->cell);
    mask missing = ~(mask){0};
    memset(to, 0, (size_t)count * sizeof *to);
    for (int l = 0; any_lane(missing); l++) {
        if (!missing[l])
            continue;
        const mask taken = cells == cells[l];
        const real *source = own + (ptrdiff_t)cells[l] * 4 * count;
        for (int k = 0; k < count; k++)
            to[k] = choose(taken, shuffled(source[k], from), to[k]);
        missing &= ~taken;
    }
}

INLINE void load_neighbour(real *to, int count, const void *field, site x, hop first, hop second,
                           int mu)
{
    const real *source = reals_at(field, count, x.cell + first->cell[0] + second->cell[0], mu);
    prefetch_next_cell(source, count);
    real moved[2 * NC * NC];
    const int32_t motion = first->motion | second->motion;
    if (__builtin_expect(motion != LANES_STAY, 0)) {
        if (motion == LANES_TURN) {
            const mask from = source_lanes(first, second);
            FOR_UNROLLED (k, count)
                moved[k] = shuffled(source[k], from);
        } else {
            collect_lanes(moved, count, reals_at(field, count, x.cell, mu), first, second);
        }
        source = moved;
    }
    FOR_UNROLLED (k, count)
        to[k] = source[k];
}

INLINE void load_own(real *to, int count, const void *field, site x, int mu)
{
    load_neighbour(to, count, field, x, stay(), stay(), mu);
}

INLINE void store_own(const real *from, int count, void *field, site x, int mu)
{
    real *to = reals_at(field, count, x.cell, mu);
    prefetch_next_cell(to, count);
    FOR_UNROLLED (k, count)
        to[k] = from[k];
}

/* A board is [slot][real][lane]. Gaps keep the planes of one cell out of each other's cache sets.
 */
#define BOARD_REALS(slots, count) (((slots) + (slots) / TOWER_CELLS) * (count))

INLINE void store_slot(const real *from, int count, void *board, int slot)
{
    FOR_UNROLLED (k, count)
        ((real *)board)[BOARD_REALS(slot, count) + k] = from[k];
}

INLINE void load_slot(real *to, int count, const void *board, int slot)
{
    FOR_UNROLLED (k, count)
        to[k] = ((const real *)board)[BOARD_REALS(slot, count) + k];
}

INLINE int lane_coordinate(site x, int d, int l)
{
    return hop_along(x, d, 0)->coordinate[l];
}

INLINE mask busy_lanes(site x)
{
    return (per_lane(hop_along(x, 0, 0)->coordinate) | per_lane(hop_along(x, 1, 0)->coordinate) |
            per_lane(hop_along(x, 2, 0)->coordinate)) >= 0;
}

#endif
