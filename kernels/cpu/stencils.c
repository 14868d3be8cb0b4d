/* Runs stencils on the CPU: OpenMP threads share out the tiles. */
#include "kernels/backend.h"
#include "kernels/cpu/cells.h"
#include "kernels/cpu/philox.h"

#include "kernels/physics/stencils.h"

#include <omp.h>

/* Three time slices of a column stay in L3, and a few rows in L2. */
enum { TILE_CELLS = 32, COLUMN_CELLS = 32768 / VECTOR_BYTES };

INLINE void run_tile(const struct layout *layout, const struct stencil_job *job, struct tile tile,
                     stencil_function *function, int parts, int first, int count)
{
    double totals[TALLIES][LANES] = {{0}};
    for (int i = 0; i < TILE_CELLS; i++) {
        site x;
        if (!site_in_tile(layout, tile, i, &x))
            continue;
        KEEP_LOOP
        for (int part = 0; part < parts; part++) {
            real tallies[TALLIES] = {0};
            function(job, x, part, tallies);
            if (!job->tallies)
                continue;
            FOR_UNROLLED (k, count) {
                const real counted = choose(busy_lanes(x), tallies[first + k], splat(0));
                for (int l = 0; l < LANES; l++)
                    totals[k][l] = tally_combine(first + k, totals[k][l], counted[l]);
            }
        }
    }
    for (int k = 0; job->tallies && k < count; k++) {
        for (int l = 1; l < LANES; l++)
            totals[k][0] = tally_combine(first + k, totals[k][0], totals[k][l]);
        tallies_of_tile(layout, job, tile)[first + k] = totals[k][0];
    }
}

typedef void tile_function(const struct layout *layout, const struct stencil_job *job, int tile);

#define DEFINE_TILE(name, function, parts, first, count)                                    \
    static void function##_tile(const struct layout *layout, const struct stencil_job *job, \
                                int tile)                                                   \
    {                                                                                       \
        run_tile(layout, job, layout->tiles[tile], function, parts, first, count);          \
    }
BUILT_STENCILS(DEFINE_TILE)

/* A thread is worth waking for a few tiles. */
static int threads_for(const struct layout *layout)
{
    const int64_t useful = 1 + layout->cells / (4 * (int64_t)TILE_CELLS);
    return useful < omp_get_max_threads() ? (int)useful : omp_get_max_threads();
}

static void run(const struct layout *layout, const struct stencil_job *job)
{
#define LIST_TILE(name, function, parts, first, count) function##_tile,
    static tile_function *const functions[] = {BUILT_STENCILS(LIST_TILE)};
    /* Guided, since other work may slow one core; the first shares are long runs of tiles. */
#pragma omp parallel for schedule(guided) num_threads(threads_for(layout))
    for (int tile = job->first_tile; tile < job->first_tile + job->tile_count; tile++)
        functions[job->stencil](layout, job, tile);
}

static void collect(const struct layout *layout, const struct tally_job *job)
{
    memset(job->slices, 0, (size_t)layout->dims[3] * sizeof *job->slices);
    for (int t = 0; t < layout->dims[3]; t++)
        combine_tiles(layout, job, t, 0, 1, job->slices[t]);
}

static void transfer(const struct layout *layout, const struct transfer_job *job)
{
    /* Chunks of a stream come on threads of their own. */
#pragma omp parallel for if (job->homes) num_threads(threads_for(layout))
    for (int s = 0; s < job->count; s++) {
        const struct home home = home_of_item(layout, job, s);
        for (int slot = 0; slot < job->slots; slot++)
            transfer_slot(job, s, home, slot);
    }
}

const struct stencil_launcher JOIN(stencils, VARIANT) = {
    .tiling = {.lanes = LANES,
               .tile_cells = TILE_CELLS,
               .row_cells = 0,
               .column_cells = COLUMN_CELLS,
               .cell_block = 1},

    .run = run,
    .collect = collect,
    .transfer = transfer,
};
