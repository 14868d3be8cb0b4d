/* Loads and stores of a resident field on the GPU: [block][mu][16-byte word][cell in the block],
 * so that neighbouring threads read neighbouring words.
 */
#ifndef KERNELS_CUDA_CELLS_H
#define KERNELS_CUDA_CELLS_H

#include "kernels/cuda/lanes.h"

#include "kernels/site.h"

enum { CELL_BLOCK = 32, WORD_REALS = 16 / sizeof(real) };

#if SINGLE
typedef float4 packet;
#else
typedef double2 packet;
#endif

typedef union {
    packet whole;
    real reals[WORD_REALS];
} packet_view;

typedef int hop;

INLINE hop stay(void)
{
    return 0;
}

INLINE hop hop_along(site x, int d, int n)
{
    return __ldg(&x.layout->hops[hop_entry(x, d, n)]);
}

INLINE int lane_coordinate(site x, int d, int l)
{
    (void)l;
    return coordinate(x, d);
}

INLINE mask busy_lanes(site x)
{
    (void)x;
    return true;
}

INLINE packet *packets_at(const void *field, int count, int cell, int mu)
{
    const unsigned block = (unsigned)cell / CELL_BLOCK * 4 + (unsigned)mu;
    return (packet *)field + (unsigned)cell % CELL_BLOCK +
           (size_t)block * (unsigned)(count / WORD_REALS * CELL_BLOCK);
}

INLINE scalar *first_scalar(void *field, int count, struct home home, int mu)
{
    return (scalar *)packets_at(field, count, home.cell, mu);
}

INLINE int scalar_offset(int k)
{
    return k / WORD_REALS * WORD_REALS * CELL_BLOCK + k % WORD_REALS;
}

INLINE packet packed(const real *from)
{
    packet_view view;
    FOR_UNROLLED (k, WORD_REALS)
        view.reals[k] = from[k];
    return view.whole;
}

INLINE void unpack(real *to, packet whole)
{
    const packet_view view = {whole};
    FOR_UNROLLED (k, WORD_REALS)
        to[k] = view.reals[k];
}

INLINE void load_packets(real *to, int count, const packet *from, bool read_once)
{
    FOR_UNROLLED (w, count / WORD_REALS)
        unpack(to + w * WORD_REALS,
               read_once ? __ldcs(&from[w * CELL_BLOCK]) : __ldg(&from[w * CELL_BLOCK]));
}

INLINE void load_neighbour(real *to, int count, const void *field, site x, hop first, hop second,
                           int mu)
{
    load_packets(to, count, packets_at(field, count, x.cell + first + second, mu), false);
}

INLINE void load_own(real *to, int count, const void *field, site x, int mu)
{
    load_packets(to, count, packets_at(field, count, x.cell, mu), true);
}

INLINE void store_own(const real *from, int count, void *field, site x, int mu)
{
    packet *to = packets_at(field, count, x.cell, mu);
    FOR_UNROLLED (w, count / WORD_REALS)
        __stcs(&to[w * CELL_BLOCK], packed(from + w * WORD_REALS));
}

/* A board lies in shared memory, in blocks of eight slots that span its banks. */
INLINE packet *slot_packets(const void *board, int count, int slot)
{
    return (packet *)board + (slot & 7) + (slot & ~7) * (count / WORD_REALS);
}

INLINE void store_slot(const real *from, int count, void *board, int slot)
{
    FOR_UNROLLED (w, count / WORD_REALS)
        slot_packets(board, count, slot)[8 * w] = packed(from + w * WORD_REALS);
}

INLINE void load_slot(real *to, int count, const void *board, int slot)
{
    FOR_UNROLLED (w, count / WORD_REALS)
        unpack(to + w * WORD_REALS, slot_packets(board, count, slot)[8 * w]);
}

#endif
