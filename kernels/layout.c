#include "kernels/layout.h"

#include <math.h>
#include <string.h>

static int divide_up(int64_t a, int64_t b)
{
    return (int)((a + b - 1) / b);
}

static int lane_parts(const struct layout *layout, int d)
{
    int parts = 1;
    while (parts * layout->local[d] < layout->dims[d])
        parts *= 2;
    return parts;
}

/* Relative time per site. Hops that leave a sub-lattice cost a shuffle, and far more where the
 * lanes' neighbours are in different cells. */
static double cut_cost(const struct layout *layout, const int parts[3])
{
    double padding = 1, hops = 1;
    for (int d = 0; d < 3; d++) {
        int local = divide_up(layout->dims[d], parts[d]);
        bool scattered = layout->dims[d] % parts[d] != 0 || layout->halo[d] > 0;
        padding *= (double)(local * parts[d]) / layout->dims[d];
        if (parts[d] > 1)
            hops += (scattered ? 1.5 : 0.2 + 0.01 * d) / local;
    }
    return padding * hops;
}

static void cut_into_lanes(struct layout *layout, int lanes)
{
    double least = INFINITY;
    for (int x = 1; x <= lanes; x *= 2)
        for (int y = 1; x * y <= lanes; y *= 2) {
            const int parts[3] = {x, y, lanes / (x * y)};
            double cost = cut_cost(layout, parts);
            if (cost >= least)
                continue;
            least = cost;
            for (int d = 0; d < 3; d++)
                layout->local[d] = divide_up(layout->dims[d], parts[d]);
        }
    layout->local[3] = layout->dims[3];
}

/* The shape that covers a time slice with the fewest tiles; among those, long rows and then the
 * least surface. */
static int tile_shape(const struct layout *layout, const struct tiling *tiling)
{
    const int bits = __builtin_ctz((unsigned)tiling->tile_cells);
    if (tiling->row_cells == 0) {
        const int x = (int)fmin(bits, ceil(log2(layout->local[0])));
        const int y = (int)fmin(bits - x, ceil(log2(layout->local[1])));
        return SHAPE(x, y, bits - x - y);
    }
    int best = 0;
    double least = INFINITY;
    for (int x = 0; x <= bits; x++)
        for (int y = 0; x + y <= bits; y++) {
            const int shape[3] = {x, y, bits - x - y};
            double tiles = 1, surface = 0;
            for (int d = 0; d < 3; d++) {
                tiles *= divide_up(layout->local[d], 1 << shape[d]);
                surface += (1 + 0.01 * (2 - d)) / (1 << shape[d]);
            }
            double short_rows = fmax(0, log2(tiling->row_cells) - x);
            double cost = tiles * (1 + 0.05 * surface + 0.1 * short_rows);
            if (cost < least) {
                least = cost;
                best = SHAPE(shape[0], shape[1], shape[2]);
            }
        }
    return best;
}

static int tiles_in_slice(const struct cover *cover)
{
    return cover->along[0] * cover->along[1] * cover->along[2];
}

static struct cover cover_of_shape(const struct layout *layout, int shape)
{
    struct cover cover = {.shape = shape};
    for (int d = 0; d < 3; d++)
        cover.along[d] = divide_up(layout->local[d], 1 << SHAPE_BITS(shape, d));
    return cover;
}

/* Enough for either list. */
static size_t list_length(const struct layout *layout)
{
    return (size_t)layout->slice_tiles * (size_t)layout->dims[3];
}

static int hop_count(const struct layout *layout)
{
    return layout->hop_start[3] - MAX_HOP + HOPS * layout->local[3];
}

static int home_count(const struct layout *layout)
{
    return layout->home_start[3] + layout->dims[3] + layout->halo[3];
}

bool layout_plan(struct layout *layout, const int dims[4], const int halo[4],
                 const struct tiling *tiling)
{
    *layout = (struct layout){0};
    memcpy(layout->dims, dims, sizeof layout->dims);
    memcpy(layout->halo, halo, sizeof layout->halo);
    cut_into_lanes(layout, tiling->lanes);

    int64_t cells = 1;
    int hops = 0, homes = 0;
    for (int d = 0; d < 4; d++) {
        layout->stride[d] = (int)cells;
        /* Halos must not push the rows off their alignment. */
        const int unit =
            d == 0 && halo[0] > 0 && tiling->row_cells > 0 ? 1 << SHAPE_BITS(TOWER_SHAPE, 0) : 1;
        cells *= (int64_t)divide_up(layout->local[d] + 2 * halo[d], unit) * unit;
        layout->hop_start[d] = hops + MAX_HOP;
        hops += HOPS * layout->local[d];
        layout->home_start[d] = homes + halo[d];
        homes += dims[d] + 2 * halo[d];
    }
    layout->cells = (cells + tiling->cell_block - 1) / tiling->cell_block * tiling->cell_block;
    if (layout->cells > INT32_MAX)
        return false;
    layout->has_idle_lanes =
        cells * tiling->lanes != (int64_t)dims[0] * dims[1] * dims[2] * dims[3];
    layout->tiles = cover_of_shape(layout, tile_shape(layout, tiling));
    layout->towers = cover_of_shape(layout, TOWER_SHAPE);
    layout->slice_tiles =
        (int)fmax(tiles_in_slice(&layout->tiles), tiles_in_slice(&layout->towers));
    layout->table_bytes = 2 * list_length(layout) * sizeof(struct tile) +
                          (size_t)homes * sizeof(struct home) +
                          (size_t)hops * (sizeof(int32_t) + sizeof(struct lane_hop));
    return true;
}

void layout_move(struct layout *layout, const void *tables)
{
    layout->tiles.list = tables;
    layout->towers.list = layout->tiles.list + list_length(layout);
    layout->homes = (const struct home *)(layout->towers.list + list_length(layout));
    layout->hops = (const int32_t *)(layout->homes + home_count(layout));
    layout->lane_hops = (const struct lane_hop *)(layout->hops + hop_count(layout));
}

static int lane_stride(const struct layout *layout, int d)
{
    int stride = 1;
    for (int lower = 0; lower < d; lower++)
        stride *= lane_parts(layout, lower);
    return stride;
}

/* Halo cells follow the sub-lattice: first those beyond its end, then those before its start. */
static struct home home_of(const struct layout *layout, int d, int g)
{
    const int extent = layout->dims[d], local = layout->local[d], halo = layout->halo[d];
    if (halo == 0 || g < -halo || g >= extent + halo)
        g = (g + MAX_HOP * extent) % extent;
    int owner = g < 0 ? 0 : g >= extent ? extent - 1 : g;
    int cell = g < 0 ? local + 2 * halo + g : g >= extent ? local + g - extent : g % local;
    return (struct home){cell * layout->stride[d], owner / local * lane_stride(layout, d)};
}

struct home layout_home(const struct layout *layout, const int x[4])
{
    struct home home = {0, 0};
    for (int d = 0; d < 4; d++) {
        const struct home part = home_of(layout, d, x[d]);
        home.cell += part.cell;
        home.lane += part.lane;
    }
    return home;
}

static struct lane_hop hop_of(const struct layout *layout, int lanes, int d, int c, int n)
{
    struct lane_hop hop = {.motion = LANES_STAY};
    const int stride = lane_stride(layout, d), parts = lane_parts(layout, d);
    const int used_lanes = lane_stride(layout, 3);
    for (int l = 0; l < lanes; l++) {
        const int g = l / stride % parts * layout->local[d] + c;
        hop.coordinate[l] = g < layout->dims[d] && l < used_lanes ? g : -1;
        hop.cell[l] = hop.cell[0]; /* an idle lane goes along with lane 0, which never is */
        if (hop.coordinate[l] < 0)
            continue;
        struct home from = home_of(layout, d, g), to = home_of(layout, d, g + n);
        hop.cell[l] = to.cell - from.cell;
        hop.lane[l] = to.lane - from.lane;
        if (hop.cell[l] != hop.cell[0])
            hop.motion = LANES_SCATTER;
        else if (hop.lane[l] != 0 && hop.motion == LANES_STAY)
            hop.motion = LANES_TURN;
    }
    return hop;
}

static bool touches_border(const struct layout *layout, int shape, const struct tile *tile)
{
    for (int d = 0; d < 4; d++) {
        const int halo = layout->halo[d], first = tile->corner[d];
        const int end = first + (d < 3 ? 1 << SHAPE_BITS(shape, d) : tile->slices);
        const int last_cell = (layout->dims[d] - 1) % layout->local[d];
        if (halo > 0 && (first < halo || end > last_cell + 1 - halo))
            return true;
    }
    return false;
}

static struct tile tile_at(int shape, int x, int y, int z, int t, int slices)
{
    return (struct tile){{(uint16_t)(x << SHAPE_BITS(shape, 0)),
                          (uint16_t)(y << SHAPE_BITS(shape, 1)),
                          (uint16_t)(z << SHAPE_BITS(shape, 2)), (uint16_t)t},
                         slices};
}

/* Columns of tiles are followed through all of time, so that the neighbours in t stay cached. */
static int list_tiles(const struct layout *layout, const struct tiling *tiling, bool border,
                      struct tile *tiles)
{
    const int shape = layout->tiles.shape, *along = layout->tiles.along;
    const int nx = along[0], ny = along[1], nz = along[2];
    const int rows = divide_up(tiling->column_cells, (int64_t)nx * tiling->tile_cells);
    const int column_y = rows < ny ? divide_up(ny, divide_up(ny, rows)) : ny;
    const int column_z = rows < ny ? 1 : rows / ny;
    int count = 0;
    for (int z0 = 0; z0 < nz; z0 += column_z)
        for (int y0 = 0; y0 < ny; y0 += column_y)
            for (int t = 0; t < layout->dims[3]; t++)
                for (int i = 0; i < nx * column_y * column_z; i++) {
                    const int y = y0 + i / nx % column_y, z = z0 + i / nx / column_y;
                    const struct tile tile = tile_at(shape, i % nx, y, z, t, 1);
                    if (y < ny && z < nz && touches_border(layout, shape, &tile) == border)
                        tiles[count++] = tile;
                }
    return count;
}

/* Towers also end where the border in time does. */
static int list_towers(const struct layout *layout, bool border, int height, struct tile *towers)
{
    const int *along = layout->towers.along, halo = layout->halo[3], extent = layout->dims[3];
    int count = 0;
    for (int t = 0, slices = 0; t < extent; t += slices) {
        const int end = t < halo ? halo : t < extent - halo ? extent - halo : extent;
        slices = end - t < height ? end - t : height;
        for (int i = 0; i < tiles_in_slice(&layout->towers); i++) {
            const struct tile tower = tile_at(TOWER_SHAPE, i % along[0], i / along[0] % along[1],
                                              i / along[0] / along[1], t, slices);
            if (touches_border(layout, TOWER_SHAPE, &tower) == border)
                towers[count++] = tower;
        }
    }
    return count;
}

/* High towers leave workers idle at the end; low ones repeat more of the slice below them. */
static int list_best_towers(const struct layout *layout, bool border, int workers,
                            struct tile *towers)
{
    const double start_slices = 0.3;
    double least = INFINITY;
    int best = 1;
    for (int height = 1; height <= 32; height++) {
        const int rounds = divide_up(list_towers(layout, border, height, towers), workers);
        if (rounds * (height + start_slices) < least) {
            least = rounds * (height + start_slices);
            best = height;
        }
    }
    return list_towers(layout, border, best, towers);
}

void layout_fill(struct layout *layout, const struct tiling *tiling, int workers, void *tables)
{
    layout_move(layout, tables);
    struct cover *tiles = &layout->tiles, *towers = &layout->towers;
    for (int border = 1; border >= 0; border--) {
        tiles->border_count = tiles->count;
        towers->border_count = towers->count;
        tiles->count +=
            list_tiles(layout, tiling, border, (struct tile *)tiles->list + tiles->count);
        towers->count +=
            list_best_towers(layout, border, workers, (struct tile *)towers->list + towers->count);
    }

    struct home *homes = (struct home *)layout->homes;
    int32_t *hops = (int32_t *)layout->hops;
    struct lane_hop *lane_hops = (struct lane_hop *)layout->lane_hops;
    for (int d = 0; d < 4; d++) {
        for (int g = -layout->halo[d]; g < layout->dims[d] + layout->halo[d]; g++)
            homes[layout->home_start[d] + g] = home_of(layout, d, g);
        for (int c = 0; c < layout->local[d]; c++)
            for (int n = -MAX_HOP; n <= MAX_HOP; n++) {
                const int entry = layout->hop_start[d] + HOPS * c + n;
                lane_hops[entry] = hop_of(layout, tiling->lanes, d, c, n);
                hops[entry] = lane_hops[entry].cell[0];
            }
    }
}
