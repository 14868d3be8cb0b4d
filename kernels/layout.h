/* Where the sites of a resident field lie in memory, and in which order they are visited.
 *
 * The lattice is cut along x, y and z into as many sub-lattices as the device has SIMD lanes: one
 * on a GPU. A cell holds the same site of every sub-lattice, and cells run x fastest. A lane is
 * idle where an extent does not divide. Time is never cut, so a cell lies in one time slice.
 *
 * A direction with a halo does not wrap: its outer neighbours have cells of their own.
 */
#ifndef KERNELS_LAYOUT_H
#define KERNELS_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_LANES = 16, MAX_HOP = 3, HOPS = 2 * MAX_HOP + 1 };

/* How a launcher wants the work cut up. */
struct tiling {
    int lanes;
    int tile_cells;   /* a power of two */
    int row_cells;    /* wanted along x in a compact tile; 0 for cells that follow each other */
    int column_cells; /* about this much of a time slice is done before moving on in time */
    int cell_block;   /* storage is a multiple of this many cells */
};

/* A shape holds log2 of a tile's extents in x, y and z. */
#define SHAPE(x, y, z) ((x) | (y) << 4 | (z) << 8)
#define SHAPE_BITS(shape, d) ((shape) >> 4 * (d)&15)

/* A tower is a tile of 8 x 4 x 4 cells that extends over several time slices. */
enum { TOWER_SHAPE = SHAPE(3, 2, 2), TOWER_CELLS = 128 };

struct __attribute__((aligned(16))) tile {
    uint16_t corner[4]; /* its lowest cell */
    int slices;
};

/* Tiles of one shape that cover the lattice, in the order in which they are visited. */
struct cover {
    int shape, along[3];
    int count;
    int border_count; /* the first tiles, which hold every site whose stencil reaches a halo */
    const struct tile *list;
};

/* What a hop does to the lanes. Sorted, so that two hops together count as the larger. */
enum lane_motion { LANES_STAY, LANES_TURN, LANES_SCATTER };

/* The neighbour of lane l is lane l + lane[l] of the cell that is cell[l] further on. */
struct lane_hop {
    int32_t motion;
    int32_t lane[MAX_LANES], cell[MAX_LANES];
    int32_t coordinate[MAX_LANES]; /* of lane l itself; -1 if it is idle */
};

/* What one coordinate adds to the cell and the lane of a site. */
struct home {
    int32_t cell, lane;
};

struct layout {
    int dims[4], halo[4];
    int local[4];  /* extents of one sub-lattice */
    int stride[4]; /* in cells */
    int64_t cells;
    bool has_idle_lanes;
    struct cover tiles, towers;
    int slice_tiles; /* the most that either has in one slice */
    /* Where direction d starts in the tables: its hop n from coordinate c is entry
     * hop_start[d] + HOPS c + n, and the home of coordinate g is entry home_start[d] + g. */
    int hop_start[4], home_start[4];
    const int32_t *hops; /* in cells */
    const struct lane_hop *lane_hops;
    const struct home *homes;
    size_t table_bytes;
};

/* Everything but the tables, which need `table_bytes`. False if there are too many cells. */
bool layout_plan(struct layout *layout, const int dims[4], const int halo[4],
                 const struct tiling *tiling);

/* Writes the tables into a block of host memory, and points the layout at them. The towers
 * are as high as suits `workers` of them being climbed at a time. */
void layout_fill(struct layout *layout, const struct tiling *tiling, int workers, void *tables);

/* Where a site lies. Its coordinates may reach into the halo. */
struct home layout_home(const struct layout *layout, const int x[4]);

/* Points the layout at a copy of its tables. */
void layout_move(struct layout *layout, const void *tables);

#endif
