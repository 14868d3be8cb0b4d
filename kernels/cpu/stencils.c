/* Runs stencils on the CPU: OpenMP threads share out the tiles. */
#include "kernels/backend.h"
#include "kernels/cpu/cells.h"
#include "kernels/cpu/philox.h"

#include "kernels/physics/stencils.h"

#include <omp.h>

/* Three time slices of a column stay in L3, and a few rows in L2. */
enum { TILE_CELLS = 32, COLUMN_CELLS = 32768 / VECTOR_BYTES };

INLINE void add_tallies(double totals[TALLIES][LANES], const real *tallies, site x, int first,
                        int count)
{
    FOR_UNROLLED (k, count) {
        const real counted = choose(busy_lanes(x), tallies[first + k], splat(0));
        for (int l = 0; l < LANES; l++)
            totals[k][l] = tally_combine(first + k, totals[k][l], counted[l]);
    }
}

INLINE void store_tallies(double *to, double totals[TALLIES][LANES], int first, int count)
{
    for (int k = 0; k < count; k++) {
        for (int l = 1; l < LANES; l++)
            totals[k][0] = tally_combine(first + k, totals[k][0], totals[k][l]);
        to[first + k] = totals[k][0];
    }
}

INLINE void run_tile(const struct layout *layout, const struct stencil_job *job, struct tile tile,
                     stencil_function *function, int parts, int first, int count)
{
    double totals[TALLIES][LANES] = {{0}};
    for (int i = 0; i < TILE_CELLS; i++) {
        site x;
        if (!site_in_tile(layout, layout->tiles.shape, tile, i, &x))
            continue;
        KEEP_LOOP
        for (int part = 0; part < parts; part++) {
            real tallies[TALLIES] = {0};
            function(job, x, part, tallies);
            if (job->tallies)
                add_tallies(totals, tallies, x, first, count);
        }
    }
    if (job->tallies)
        store_tallies(tallies_of_tile(layout, job, &layout->tiles, tile, 0), totals, first, count);
}

static void post_entries(board on, const void *links, const posting *postings, int first, int end,
                         int stride, int level)
{
    for (int entry = first; entry < end; entry += stride)
        if (postings[entry].inside)
            post_plaquette(on, links, postings[entry], level);
}

/* Keeps the compiler to one copy, so that a plaquette rounds alike wherever the towers are cut. */
static __typeof__(post_entries) *const volatile post = post_entries;

/* A cell gathers only from cells before it, so it posts and gathers while its links are in L1. */
INLINE void climb_tower(const struct layout *layout, const struct stencil_job *job,
                        struct tile tower, tower_function *function, bool rotates)
{
    real slots[BOARD_REALS(ENTRIES + TEMPORAL_ENTRIES, ALGEBRA_REALS)];
    const board on = {slots, TEMPORAL_ENTRIES};
    posting postings[ENTRIES];
    for (int entry = 0; entry < ENTRIES; entry++)
        postings[entry] = posting_of(layout, tower, entry);
    post(on, job->links, postings, 0, TEMPORAL_ENTRIES, 1, -1);
    for (int level = 0; level < tower.slices; level++) {
        double totals[TALLIES][LANES] = {{0}};
        post(on, job->links, postings, OWN_ENTRIES, ENTRIES, 1, level);
        for (int cell = 0; cell < TOWER_CELLS; cell++) {
            if (!postings[cell].inside)
                continue;
            post(on, job->links, postings, cell, OWN_ENTRIES, TOWER_CELLS, level);
            const site x = later(postings[cell].x, level);

            KEEP_LOOP
            for (int mu = 0; mu < 4; mu++) {
                real tallies[TALLIES] = {0};
                const algebra exponent = function(job, x, mu, (storey){on, cell, level}, tallies);
                if (rotates)
                    rotate_link(job, x, mu, exponent);
                if (job->tallies)
                    add_tallies(totals, tallies, x, FIRST_TOWER_TALLY, TOWER_TALLIES);
            }
        }
        if (job->tallies)
            store_tallies(tallies_of_tile(layout, job, &layout->towers, tower, level), totals,
                          FIRST_TOWER_TALLY, TOWER_TALLIES);
    }
}

typedef void tile_function(const struct layout *layout, const struct stencil_job *job, int tile);

#define DEFINE_TILE(name, function, parts, first, count)                                    \
    static void function##_tile(const struct layout *layout, const struct stencil_job *job, \
                                int tile)                                                   \
    {                                                                                       \
        run_tile(layout, job, layout->tiles.list[tile], function, parts, first, count);     \
    }
BUILT_STENCILS(DEFINE_TILE)

#define DEFINE_TOWER(name, function, rotates)                                               \
    static void function##_tile(const struct layout *layout, const struct stencil_job *job, \
                                int tower)                                                  \
    {                                                                                       \
        climb_tower(layout, job, layout->towers.list[tower], function, rotates);            \
    }
TOWER_STENCILS(DEFINE_TOWER)

/* Several towers for each thread, since those at the edges are smaller. */
static int workers(void)
{
    return 6 * omp_get_max_threads();
}

/* A thread is worth waking for a few tiles. */
static int threads_for(const struct layout *layout)
{
    const int64_t useful = 1 + layout->cells / (4 * (int64_t)TILE_CELLS);
    return useful < omp_get_max_threads() ? (int)useful : omp_get_max_threads();
}

static void run(const struct layout *layout, const struct stencil_job *job)
{
#define LIST_TILE(name, function, ...) function##_tile,
    static tile_function *const functions[] = {TOWER_STENCILS(LIST_TILE) BUILT_STENCILS(LIST_TILE)};
    /* Neighbouring tiles share their links, so they go in runs. Towers are large and unequal. */
    omp_set_schedule(cover_for(layout, job->stencil) == &layout->towers ? omp_sched_dynamic
                                                                        : omp_sched_guided,
                     1);
#pragma omp parallel for schedule(runtime) num_threads(threads_for(layout))
    for (int tile = job->first_tile; tile < job->first_tile + job->tile_count; tile++)
        functions[job->stencil](layout, job, tile);
}

static void collect(const struct layout *layout, const struct tally_job *job)
{
    memset(job->slices, 0, (size_t)layout->dims[3] * sizeof *job->slices);
    for (int t = 0; t < layout->dims[3]; t++)
        combine_tiles(layout, job, t, 0, 1, job->slices[t]);
}

/* Chunks of a stream come on threads of their own. */
static void transfer(const struct layout *layout, const struct transfer_job *job)
{
    for (int s = 0; s < job->count; s++) {
        const struct home home = home_of_item(layout, job, s);
        for (int slot = 0; slot < job->slots; slot++)
            transfer_slot(job, s, home, slot);
    }
}

static void pack(const struct layout *layout, const struct pack_job *job)
{
    const int reals = 4 * job->slot_reals;
#pragma omp parallel for num_threads(threads_for(layout))
    for (int s = 0; s < job->count; s++) {
        scalar *stored = first_scalar(job->field, job->slot_reals, job->sites[s].home, 0);
        scalar *packed = (scalar *)job->buffer + (size_t)job->sites[s].place * (size_t)reals;
        if (job->fills_field)
            for (int k = 0; k < reals; k++)
                stored[scalar_offset(k)] = packed[k];
        else
            for (int k = 0; k < reals; k++)
                packed[k] = stored[scalar_offset(k)];
    }
}

const struct stencil_launcher JOIN(stencils, VARIANT) = {
    .tiling = {.lanes = LANES,
               .tile_cells = TILE_CELLS,
               .row_cells = 0,
               .column_cells = COLUMN_CELLS,
               .cell_block = 1},

    .workers = workers,
    .run = run,
    .collect = collect,
    .transfer = transfer,
    .pack = pack,
};
