#include "lib/lattice/box.h"

#include <stdlib.h>

static size_t cell_bytes(const struct lattice *box, enum content content)
{
    const size_t scalar =
        box->shape.arithmetic == ARITHMETIC_DOUBLE ? sizeof(double) : sizeof(float);
    return 4 * scalar *
           (size_t)(box->kernels->tiling.lanes * content_reals(content, box->shape.colors));
}

static bool fail_no_room(const struct lattice *box)
{
    char *what = formatted(box->settings->resources.ranks > 1 ? "a rank's part of the lattice, %s,"
                                                              : "the lattice %s",
                           lattice_name(box->shape.dims).text);
    fail_memory(box->device, what, box->bytes);
    free(what);
    return false;
}

static bool make_tables(struct lattice *box)
{
    const struct backend *device = box->device;
    struct layout *layout = &box->layout;
    const size_t tally_bytes =
        (size_t)layout->slice_tiles * (size_t)layout->dims[3] * sizeof *box->slices;
    void *tables = malloc(layout->table_bytes);
    box->tables = device->allocate(MEMORY_DEVICE, layout->table_bytes);
    box->tile_tallies = device->allocate(MEMORY_DEVICE, tally_bytes);
    box->slices = device->allocate(MEMORY_SHARED, (size_t)layout->dims[3] * sizeof *box->slices);
    const bool room = tables && box->tables && box->tile_tallies && box->slices;
    if (room) {
        layout_fill(layout, &box->kernels->tiling, box->kernels->workers(), tables);
        device->copy(box->tables, tables, layout->table_bytes);
        device->clear(box->tile_tallies, tally_bytes);
        layout_move(layout, box->tables);
    }
    free(tables);
    return room ? device_finish(device) : fail_no_room(box);
}

bool box_open(struct lattice *box, const int halo[4], int sharers)
{
    const struct lattice_shape *shape = &box->shape;
    box->kernels = box->device->stencils[shape->colors - 2][shape->arithmetic];
    const bool countable = layout_plan(&box->layout, shape->dims, halo, &box->kernels->tiling);
    for (int content = 0; content < CONTENTS; content++)
        box->bytes += (double)box->layout.cells * shape->fields[content] *
                      (double)cell_bytes(box, (enum content)content);
    return countable && device_may_hold(box->device, sharers * box->bytes) ? make_tables(box)
                                                                           : fail_no_room(box);
}

static bool open_whole(struct lattice *box)
{
    static const int no_halo[4];
    return box_open(box, no_halo, 1);
}

static void *new_field(const struct lattice *box, enum content content)
{
    const struct backend *device = box->device;
    const size_t bytes = (size_t)box->layout.cells * cell_bytes(box, content);
    void *field = device->allocate(MEMORY_DEVICE, bytes);
    if (!field)
        fail_no_room(box);
    if (field && box->layout.has_idle_lanes) { /* stray subnormals would slow every lane */
        device->clear(field, bytes);
        device->finish();
    }
    return field;
}

static void free_field(const struct lattice *box, void *field)
{
    box->device->release(MEMORY_DEVICE, field);
}

void box_run_tiles(const struct lattice *box, struct stencil_job job, bool counting, int first,
                   int end)
{
    job.first_tile = first;
    job.tile_count = end - first;
    job.tallies = counting ? box->tile_tallies : NULL;
    box->kernels->run(&box->layout, &job);
}

static void run(const struct lattice *box, const struct stencil_job *job, bool counting)
{
    box_run_tiles(box, *job, counting, 0, cover_for(&box->layout, job->stencil)->count);
}

static bool tally(const struct lattice *box)
{
    box->kernels->collect(&box->layout, &(struct tally_job){box->tile_tallies, box->slices});
    return device_finish(box->device);
}

void box_move_chunk(const struct lattice *box, void *field, const struct move *move,
                    struct site_job *job, double *scratch)
{
    const int slots = move->field->items,
              slot_reals = content_reals(move->content, box->shape.colors);
    const struct transfer_job transfer = {.fills_field = !move->out,
                                          .field = field,
                                          .buffer = scratch,
                                          .first = job->first,
                                          .count = job->count,
                                          .first_slot = move->first_slot,
                                          .slots = slots,
                                          .slot_reals = slot_reals,
                                          .buffer_reals =
                                              move->out ? slot_reals : move->field->reals / slots};
    const struct site_array doubles = {scratch, ENCODING_NATIVE, slots * transfer.buffer_reals};
    if (move->out) {
        box->kernels->transfer(&box->layout, &transfer);
        job->in = doubles;
        device_launch(box->device, job);
    } else {
        job->out = doubles;
        device_launch(box->device, job);
        box->kernels->transfer(&box->layout, &transfer);
    }
}

struct moving {
    const struct lattice *box;
    void *field;
    const struct move *move;
};

static void work_on_chunk(void *context, struct site_job *job, double *scratch)
{
    const struct moving *moving = context;
    box_move_chunk(moving->box, moving->field, moving->move, job, scratch);
}

static bool move_payload(const struct lattice *box, void *field, struct move *move)
{
    struct moving moving = {box, field, move};
    struct site_map map = {.settings = box->settings,
                           .device = box->device,
                           .field = move->field,
                           .in = move->in,
                           .out = move->out,
                           .job = move->job,
                           .work = work_on_chunk,
                           .scratch_reals = move->field->reals,
                           .context = &moving};
    /* The site map's threads have streams of their own, so earlier stencils must be over. */
    const bool moved = device_finish(box->device) && site_map_run(&map);
    move->open_boundary = map.open_boundary;
    return moved;
}

static void close_box(struct lattice *box)
{
    box->device->release(MEMORY_DEVICE, box->tables);
    box->device->release(MEMORY_DEVICE, box->tile_tallies);
    box->device->release(MEMORY_SHARED, box->slices);
}

const struct lattice_ops box_ops = {open_whole, new_field,    free_field, run,
                                    tally,      move_payload, close_box};
