#include "lib/lattice/lattice.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double cpu_stage_seconds(const struct settings *settings, const struct field *field,
                         enum arithmetic arithmetic)
{
    const double per_cell = field->colors == 3 ? 1.8e-6 : 0.4e-6;
    const int lanes = settings->cpu->stencils[0][arithmetic]->tiling.lanes;
    return per_cell * (double)field->sites / lanes / settings->threads;
}

bool lattice_plan(struct lattice *lattice, const struct backend *device, const int dims[4],
                  int colors, enum arithmetic arithmetic)
{
    static const int no_halo[4];
    *lattice = (struct lattice){.device = device,
                                .kernels = device->stencils[colors - 2][arithmetic],
                                .colors = colors,
                                .arithmetic = arithmetic};
    memcpy(lattice->dims, dims, sizeof lattice->dims);
    return layout_plan(&lattice->layout, dims, no_halo, &lattice->kernels->tiling);
}

size_t lattice_field_bytes(const struct lattice *lattice, enum content content)
{
    const struct stencil_launcher *kernels = lattice->kernels;
    return (size_t)lattice->layout.cells *
           (content == CONTENT_LINKS ? kernels->link_bytes : kernels->algebra_bytes);
}

bool lattice_open(struct lattice *lattice)
{
    const struct backend *device = lattice->device;
    struct layout *layout = &lattice->layout;
    lattice->host_tables = malloc(layout->table_bytes);
    lattice->device_tables = device->allocate(MEMORY_DEVICE, layout->table_bytes);
    lattice->tallies =
        device->allocate(MEMORY_SHARED, (size_t)layout->tile_count * TALLIES * sizeof(double));
    if (!lattice->host_tables || !lattice->device_tables || !lattice->tallies)
        return false;
    layout_fill(layout, &lattice->kernels->tiling, lattice->host_tables);
    lattice->tiles = layout->tiles;
    device->copy(lattice->device_tables, lattice->host_tables, layout->table_bytes);
    layout_move(layout, lattice->device_tables);
    return device_finish(device);
}

void *lattice_new_field(const struct lattice *lattice, enum content content)
{
    const struct backend *device = lattice->device;
    const size_t bytes = lattice_field_bytes(lattice, content);
    void *field = device->allocate(MEMORY_DEVICE, bytes);
    if (field && lattice->layout.has_idle_lanes) { /* stray subnormals would slow every lane */
        device->clear(field, bytes);
        device->finish();
    }
    return field;
}

void lattice_free_field(const struct lattice *lattice, void *field)
{
    if (field)
        lattice->device->release(MEMORY_DEVICE, field);
}

void lattice_close(struct lattice *lattice)
{
    free(lattice->host_tables);
    lattice_free_field(lattice, lattice->device_tables);
    if (lattice->tallies)
        lattice->device->release(MEMORY_SHARED, lattice->tallies);
    *lattice = (struct lattice){0};
}

void lattice_run(const struct lattice *lattice, struct stencil_job job)
{
    job.tile_count = lattice->layout.tile_count;
    lattice->kernels->run(&lattice->layout, &job);
}

static bool run_with_tallies(const struct lattice *lattice, struct stencil_job job)
{
    job.tallies = lattice->tallies;
    lattice_run(lattice, job);
    return device_finish(lattice->device);
}

bool lattice_sum(const struct lattice *lattice, struct stencil_job job, double (*slices)[TALLIES])
{
    if (!run_with_tallies(lattice, job))
        return false;
    memset(slices, 0, (size_t)lattice->dims[3] * sizeof *slices);
    for (size_t tile = 0; tile < (size_t)lattice->layout.tile_count; tile++)
        for (size_t k = 0; k < TALLIES; k++)
            slices[lattice->tiles[tile].corner[3]][k] += lattice->tallies[tile * TALLIES + k];
    return true;
}

bool lattice_largest(const struct lattice *lattice, struct stencil_job job, double *largest)
{
    if (!run_with_tallies(lattice, job))
        return false;
    *largest = 0;
    for (size_t tile = 0; tile < (size_t)lattice->layout.tile_count; tile++) {
        const double tally = lattice->tallies[tile * TALLIES];
        if (tally > *largest || isnan(tally))
            *largest = tally;
    }
    return true;
}
