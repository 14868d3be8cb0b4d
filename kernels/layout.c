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
static void shape_tiles(struct layout *layout, const struct tiling *tiling)
{
    const int bits = __builtin_ctz((unsigned)tiling->tile_cells);
    if (tiling->row_cells == 0) {
        layout->tile_bits[0] = (int)fmin(bits, ceil(log2(layout->local[0])));
        layout->tile_bits[1] = (int)fmin(bits - layout->tile_bits[0], ceil(log2(layout->local[1])));
        layout->tile_bits[2] = bits - layout->tile_bits[0] - layout->tile_bits[1];
        return;
    }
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
                memcpy(layout->tile_bits, shape, sizeof shape);
            }
        }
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
    shape_tiles(layout, tiling);

    int64_t cells = 1;
    int hops = 0, homes = 0;
    for (int d = 0; d < 4; d++) {
        layout->stride[d] = (int)cells;
        cells *= layout->local[d] + 2 * halo[d];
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
    layout->tile_count = dims[3];
    for (int d = 0; d < 3; d++) {
        layout->tiles_along[d] = divide_up(layout->local[d], 1 << layout->tile_bits[d]);
        layout->tile_count *= layout->tiles_along[d];
    }
    layout->table_bytes = (size_t)layout->tile_count * sizeof(struct tile) +
                          (size_t)homes * sizeof(struct home) +
                          (size_t)hops * (sizeof(int32_t) + sizeof(struct lane_hop));
    return true;
}

void layout_move(struct layout *layout, const void *tables)
{
    layout->tiles = tables;
    layout->homes = (const struct home *)(layout->tiles + layout->tile_count);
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

static bool touches_border(const struct layout *layout, const struct tile *tile)
{
    for (int d = 0; d < 4; d++) {
        const int halo = layout->halo[d], first = tile->corner[d];
        const int end = first + (d < 3 ? 1 << layout->tile_bits[d] : 1);
        const int last_cell = (layout->dims[d] - 1) % layout->local[d];
        if (halo > 0 && (first < halo || end > last_cell + 1 - halo))
            return true;
    }
    return false;
}

/* Columns of tiles are followed through all of time, so that the neighbours in t stay cached. */
static int list_tiles(const struct layout *layout, const struct tiling *tiling, bool border,
                      struct tile *tiles)
{
    const int nx = layout->tiles_along[0], ny = layout->tiles_along[1], nz = layout->tiles_along[2];
    const int rows = divide_up(tiling->column_cells, (int64_t)nx * tiling->tile_cells);
    const int column_y = rows < ny ? divide_up(ny, divide_up(ny, rows)) : ny;
    const int column_z = rows < ny ? 1 : rows / ny;
    int count = 0;
    for (int z0 = 0; z0 < nz; z0 += column_z)
        for (int y0 = 0; y0 < ny; y0 += column_y)
            for (int t = 0; t < layout->dims[3]; t++)
                for (int i = 0; i < nx * column_y * column_z; i++) {
                    const int y = y0 + i / nx % column_y, z = z0 + i / nx / column_y;
                    const struct tile tile = {{(uint16_t)(i % nx << layout->tile_bits[0]),
                                               (uint16_t)(y << layout->tile_bits[1]),
                                               (uint16_t)(z << layout->tile_bits[2]), (uint16_t)t}};
                    if (y < ny && z < nz && touches_border(layout, &tile) == border)
                        tiles[count++] = tile;
                }
    return count;
}

void layout_fill(struct layout *layout, const struct tiling *tiling, void *tables)
{
    layout_move(layout, tables);
    struct tile *tiles = tables;
    layout->border_tiles = list_tiles(layout, tiling, true, tiles);
    list_tiles(layout, tiling, false, tiles + layout->border_tiles);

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
