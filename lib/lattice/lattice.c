#include "lib/lattice/lattice.h"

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
    const size_t tally_bytes = (size_t)layout->tile_count * sizeof *lattice->slices;
    void *tables = malloc(layout->table_bytes);
    lattice->tables = device->allocate(MEMORY_DEVICE, layout->table_bytes);
    lattice->tile_tallies = device->allocate(MEMORY_DEVICE, tally_bytes);
    lattice->slices =
        device->allocate(MEMORY_SHARED, (size_t)layout->dims[3] * sizeof *lattice->slices);
    bool opened = tables && lattice->tables && lattice->tile_tallies && lattice->slices;
    if (opened) {
        layout_fill(layout, &lattice->kernels->tiling, tables);
        device->copy(lattice->tables, tables, layout->table_bytes);
        device->clear(lattice->tile_tallies, tally_bytes);
        layout_move(layout, lattice->tables);
        opened = device_finish(device);
    }
    free(tables);
    return opened;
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
    lattice_free_field(lattice, lattice->tables);
    lattice_free_field(lattice, lattice->tile_tallies);
    if (lattice->slices)
        lattice->device->release(MEMORY_SHARED, lattice->slices);
    *lattice = (struct lattice){0};
}

void lattice_run(const struct lattice *lattice, struct stencil_job job)
{
    job.tile_count = lattice->layout.tile_count;
    lattice->kernels->run(&lattice->layout, &job);
}

void lattice_run_counting(const struct lattice *lattice, struct stencil_job job)
{
    job.tallies = lattice->tile_tallies;
    lattice_run(lattice, job);
}

bool lattice_tally(const struct lattice *lattice)
{
    lattice->kernels->collect(&lattice->layout,
                              &(struct tally_job){lattice->tile_tallies, lattice->slices});
    return device_finish(lattice->device);
}
