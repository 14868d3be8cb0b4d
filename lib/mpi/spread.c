#include "lib/mpi/spread.h"

#include "lib/mpi/halo.h"
#include "lib/mpi/payload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum verb { OPEN, NEW_FIELD, FREE_FIELD, RUN, TALLY, MOVE, CLOSE, STOP };

/* Fields are named by rank 0's handles. */
struct order {
    enum verb verb;
    const struct slot *slots; /* rank 0's */
    void *field;
    union {
        struct {
            struct lattice_shape shape;
            bool on_gpu;
            int threads, split[4];
            char instruction_set[16];
        } open;
        enum content content;
        struct {
            struct stencil_job job;
            bool counting;
        } run;
        int status;
    };
};

/* A process has one such lattice at a time. */
static struct {
    struct settings settings;
    struct split split;
    struct part part;
    struct lattice box;
    struct halo halo;
    double (*slices)[TALLIES];
    struct slot {
        void *field;
        bool stale; /* its halo */
    } slots[16];
} own;

static struct slot *slot_of(const struct order *order, const void *handle)
{
    return &own.slots[(const struct slot *)handle - order->slots];
}

static const struct backend *device_of(const struct order *order)
{
    struct settings *settings = &own.settings;
    if (world.rank > 0) {
        settings->resources.cpu = cpu_backend(order->open.instruction_set);
        settings->resources.cpu =
            settings->resources.cpu ? settings->resources.cpu : cpu_backend(NULL);
        settings->resources.threads = order->open.threads;
        settle_threads(&settings->resources);
    }
    settings->resources.device = order->open.on_gpu ? DEVICE_GPU : DEVICE_CPU;
    return device_for(&settings->resources, 0);
}

static bool open_box(const struct order *order)
{
    const struct lattice_shape *shape = &order->open.shape;
    if (!split_choose(&own.split, shape->dims, world.size, shape->reach, order->open.split))
        return false;
    own.part = split_part(&own.split, world.rank);
    own.slices = must(calloc((size_t)shape->dims[3], sizeof *own.slices));
    const char *self = getenv(SELF_HALO_VARIABLE);
    int halo[4];
    for (int d = 0; d < 4; d++) {
        const bool to_itself = self && strchr(self, "xyzt"[d]) && shape->dims[d] >= shape->reach;
        halo[d] = own.split.parts[d] > 1 || to_itself ? shape->reach : 0;
    }
    const struct backend *device = device_of(order);
    const bool alike = world_all(!order->open.on_gpu && strcmp(own.settings.resources.cpu->name,
                                                               order->open.instruction_set) == 0);
    if (!device)
        return false;
    own.box = (struct lattice){
        .ops = &box_ops, .settings = &own.settings, .device = device, .shape = *shape};
    memcpy(own.box.shape.dims, own.part.extent, sizeof own.part.extent);
    return box_open(&own.box, halo, world.local_size) &&
           (halo_open(&own.halo, &own.box, &own.split, &own.part, alike && world.size > 1) ||
            fail_memory(device, "a rank's part of the lattice", own.box.bytes));
}

static void close_box(void)
{
    halo_close(&own.halo);
    lattice_close(&own.box);
    free(own.slices);
    own.slices = NULL;
}

static void free_slot(struct slot *slot)
{
    lattice_free_field(&own.box, slot->field);
    *slot = (struct slot){0};
}

static bool fill_slot(struct slot *slot, enum content content)
{
    slot->field = lattice_new_field(&own.box, content);
    if (world_agree(slot->field != NULL))
        return true;
    free_slot(slot);
    return false;
}

struct translation {
    const struct order *order;
    struct stale stale[HALO_FIELDS];
    int count;
};

static void *on_own_sites(const struct translation *translation, const void *handle)
{
    return handle ? slot_of(translation->order, handle)->field : NULL;
}

/* A field is read at the neighbours by the stencil after the one that wrote it, so at most one of
 * links or two of the algebra are stale at a time. */
static void *with_neighbours(struct translation *translation, const void *handle,
                             enum content content)
{
    struct slot *slot = handle ? slot_of(translation->order, handle) : NULL;
    if (slot && slot->stale) {
        if (translation->count == HALO_FIELDS ||
            (translation->count > 0 && translation->stale[0].content != CONTENT_ALGEBRA))
            abort();
        translation->stale[translation->count++] = (struct stale){slot->field, content};
        slot->stale = false;
    }
    return on_own_sites(translation, handle);
}

static void *written(const struct translation *translation, const void *handle)
{
    if (handle)
        slot_of(translation->order, handle)->stale = true;
    return on_own_sites(translation, handle);
}

static void run_on_box(const struct order *order)
{
    struct stencil_job job = order->run.job;
    struct translation to = {.order = order};
    job.links = with_neighbours(&to, job.links, CONTENT_LINKS);
    job.pairs = with_neighbours(&to, job.pairs, CONTENT_LINKS);
    job.pair_force = with_neighbours(&to, job.pair_force, CONTENT_ALGEBRA);
    job.force = with_neighbours(&to, job.force, CONTENT_ALGEBRA);
    for (int i = 0; i < 2; i++) {
        job.vectors[i] = with_neighbours(&to, job.vectors[i], CONTENT_ALGEBRA);
        job.leaves[i] = job.stencil == STENCIL_LEAVES
                            ? written(&to, job.leaves[i])
                            : with_neighbours(&to, job.leaves[i], CONTENT_ALGEBRA);
        job.action.open_slices[i] -= own.part.origin[3];
    }
    job.out = written(&to, job.out);
    job.own_force = on_own_sites(&to, job.own_force);
    job.stage.x_in = on_own_sites(&to, job.stage.x_in);
    job.stage.x_out = on_own_sites(&to, job.stage.x_out);
    job.stage.x_first = on_own_sites(&to, job.stage.x_first);
    const int *origin = own.part.origin;
    if (job.outer.parity != PARITY_BOTH && (origin[0] + origin[1] + origin[2] + origin[3]) % 2)
        job.outer.parity = job.outer.parity == PARITY_EVEN ? PARITY_ODD : PARITY_EVEN;
    halo_run(&own.halo, to.stale, to.count, &job, order->run.counting);
}

/* Every slice gets the largest error of the whole lattice. */
static bool tally_boxes(void)
{
    if (!world_agree(lattice_tally(&own.box)))
        return false;
    const int slices = own.split.dims[3], count = own.part.extent[3];
    memset(own.slices, 0, (size_t)slices * sizeof *own.slices);
    memcpy(own.slices + own.part.origin[3], own.box.slices, (size_t)count * sizeof *own.slices);
    double largest = 0;
    for (int t = 0; t < count; t++)
        largest = fmax(largest, own.box.slices[t][TALLY_LARGEST_ERROR2]);
    MPI_Allreduce(MPI_IN_PLACE, own.slices, slices * TALLIES, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int t = 0; t < slices; t++)
        own.slices[t][TALLY_LARGEST_ERROR2] = largest;
    return true;
}

/* `move` is rank 0's alone. */
static bool obey(const struct order *order, struct move *move)
{
    switch (order->verb) {
    case OPEN:
        return world_agree(open_box(order));
    case NEW_FIELD:
        return fill_slot(slot_of(order, order->field), order->content);
    case FREE_FIELD:
        free_slot(slot_of(order, order->field));
        return true;
    case RUN:
        run_on_box(order);
        return true;
    case TALLY:
        return tally_boxes();
    case MOVE:
        return payload_move(&own.box, &own.split,
                            written(&(struct translation){.order = order}, order->field), move);
    case CLOSE:
        close_box();
        return true;
    default:
        return true;
    }
}

static bool command(struct order order, struct move *move)
{
    order.slots = own.slots;
    world_share(&order, sizeof order);
    return obey(&order, move);
}

int spread_serve(struct resources *resources)
{
    own.settings.resources = *resources;
    for (struct order order;; obey(&order, NULL)) {
        world_share(&order, sizeof order);
        if (order.verb == STOP)
            return order.status;
    }
}

void spread_stop(int status)
{
    command((struct order){STOP, .status = status}, NULL);
}

static bool open_spread(struct lattice *lattice)
{
    const struct settings *settings = lattice->settings;
    struct order order = {
        OPEN,
        .open = {.shape = lattice->shape,
                 .on_gpu = lattice->device->is_gpu,
                 .threads = settings->resources.threads_chosen ? settings->resources.threads : 0}};
    memcpy(order.open.split, settings->resources.split, sizeof order.open.split);
    snprintf(order.open.instruction_set, sizeof order.open.instruction_set, "%s",
             settings->resources.cpu->name);
    own.settings = *settings;
    if (!command(order, NULL))
        return false;
    lattice->slices = own.slices;
    detail("%d ranks as %s, with %d threads here", world.size, lattice_name(own.split.parts).text,
           settings->resources.threads);
    return true;
}

static void *new_field(const struct lattice *lattice, enum content content)
{
    (void)lattice;
    struct slot *slot = own.slots;
    while (slot->field)
        slot++;
    return command((struct order){NEW_FIELD, .field = slot, .content = content}, NULL) ? slot
                                                                                       : NULL;
}

static void free_field(const struct lattice *lattice, void *field)
{
    (void)lattice;
    command((struct order){FREE_FIELD, .field = field}, NULL);
}

static void run(const struct lattice *lattice, const struct stencil_job *job, bool counting)
{
    (void)lattice;
    command((struct order){RUN, .run = {*job, counting}}, NULL);
}

static bool tally(const struct lattice *lattice)
{
    (void)lattice;
    return command((struct order){.verb = TALLY}, NULL);
}

static bool move_payload(const struct lattice *lattice, void *field, struct move *move)
{
    (void)lattice;
    return command((struct order){MOVE, .field = field}, move);
}

static void close_spread(struct lattice *lattice)
{
    (void)lattice;
    command((struct order){.verb = CLOSE}, NULL);
}

const struct lattice_ops spread_ops = {open_spread, new_field,    free_field,  run,
                                       tally,       move_payload, close_spread};
