/* The cell on which a stencil works. A lanes.h comes first. */
#ifndef KERNELS_SITE_H
#define KERNELS_SITE_H

#include "kernels/layout.h"

typedef struct {
    const struct layout *layout;
    uint64_t coordinates; /* 16 bits each: unlike an array, this can be indexed in a register */
    int cell;
} site;

INLINE int coordinate(site x, int d)
{
    return (int)(x.coordinates >> 16 * d & 0xffff);
}

INLINE int hop_entry(site x, int d, int n)
{
    return x.layout->hop_start[d] + HOPS * coordinate(x, d) + n;
}

INLINE site later(site x, int slices)
{
    x.coordinates += (uint64_t)slices << 48;
    x.cell += slices * x.layout->stride[3];
    return x;
}

/* Cell i of a tile's lowest slice. False if that lies outside the lattice. */
INLINE bool site_in_tile(const struct layout *layout, int shape, struct tile tile, int i, site *x)
{
    x->layout = layout;
    x->coordinates = (uint64_t)tile.corner[3] << 48;
    x->cell = tile.corner[3] * layout->stride[3];
    bool inside = true;
    FOR_UNROLLED (d, 3) {
        const int c = tile.corner[d] + (i & ((1 << SHAPE_BITS(shape, d)) - 1));
        i >>= SHAPE_BITS(shape, d);
        inside &= c < layout->local[d];
        x->coordinates |= (uint64_t)c << 16 * d;
        x->cell += c * layout->stride[d];
    }
    return inside;
}

#endif
