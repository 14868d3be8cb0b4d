#include "lib/mpi/halo.h"

#include <stdlib.h>

static size_t site_bytes(const struct halo *halo, enum content content)
{
    const struct lattice_shape *shape = &halo->box->shape;
    return 4 * (size_t)content_reals(content, shape->colors) *
           (shape->arithmetic == ARITHMETIC_DOUBLE ? sizeof(double) : sizeof(float));
}

/* Lists the halo's sites on one side, and those that are sent to the opposite one. */
static int list_sites(const struct layout *layout, const int side[4], struct packed_site *lists[2],
                      int first)
{
    int extent[4], count = 1;
    for (int d = 0; d < 4; d++)
        count *= extent[d] = side[d] == 0 ? layout->dims[d] : layout->halo[d];
    for (int i = 0; lists[SENT] && i < count; i++) {
        int sent[4], received[4];
        for (int d = 0, rest = i; d < 4; rest /= extent[d++]) {
            sent[d] = rest % extent[d] + (side[d] < 0 ? layout->dims[d] - layout->halo[d] : 0);
            received[d] = sent[d] + side[d] * layout->dims[d];
        }
        lists[SENT][first + i] = (struct packed_site){layout_home(layout, sent), first + i};
        lists[RECEIVED][first + i] = (struct packed_site){layout_home(layout, received), first + i};
    }
    return count;
}

/* The whole time slices, with their halos and idle lanes, that make up a face. */
static struct halo_message slices_message(const struct lattice *box, int side)
{
    const struct layout *layout = &box->layout;
    const int lanes = box->kernels->tiling.lanes;
    const int sent = side < 0 ? layout->dims[3] - layout->halo[3] : 0;
    const int slices[2] = {[SENT] = sent, [RECEIVED] = sent + side * layout->dims[3]};
    struct halo_message message = {.count = layout->halo[3] * layout->stride[3] * lanes,
                                   .in_field = true};
    for (int way = SENT; way <= RECEIVED; way++)
        message.first[way] =
            (size_t)layout_home(layout, (int[]){0, 0, 0, slices[way]}).cell * (size_t)lanes;
    return message;
}

static void list_messages(struct halo *halo, const struct split *split, const struct part *part,
                          bool whole_slices, struct packed_site *lists[2])
{
    halo->message_count = halo->sites = 0;
    for (int code = 0; code < 3 * 3 * 3 * 3; code++) {
        int side[4], places[2][4], crossings = 0;
        for (int d = 0, rest = code; d < 4; d++, rest /= 3) {
            side[d] = rest % 3 - 1;
            crossings += side[d] != 0;
            places[SENT][d] = part->place[d] - side[d];
            places[RECEIVED][d] = part->place[d] + side[d];
        }
        struct halo_message message = {.first = {(size_t)halo->sites, (size_t)halo->sites}};
        if (whole_slices && crossings == 1 && side[3] != 0)
            message = slices_message(halo->box, side[3]);
        else if (crossings == 1 || crossings == 2)
            halo->sites += message.count = list_sites(&halo->box->layout, side, lists, halo->sites);
        for (int way = SENT; way <= RECEIVED; way++)
            message.peer[way] = split_rank_at(split, places[way]);
        if (message.count > 0)
            halo->messages[halo->message_count++] = message;
    }
}

/* The lanes of a cell share their cache lines, so they are packed one after the other. */
static int by_cell(const void *first, const void *second)
{
    const struct packed_site *a = first, *b = second;
    return a->home.cell != b->home.cell ? a->home.cell - b->home.cell : a->place - b->place;
}

bool halo_open(struct halo *halo, const struct lattice *box, const struct split *split,
               const struct part *part, bool whole_slices)
{
    const struct backend *device = box->device;
    struct packed_site *lists[2] = {NULL, NULL};
    *halo = (struct halo){.box = box};
    list_messages(halo, split, part, whole_slices, lists);
    const size_t list_bytes = (size_t)(halo->sites + 1) * sizeof(struct packed_site);
    const size_t bytes =
        (size_t)(halo->sites + 1) * HALO_FIELDS * site_bytes(halo, CONTENT_ALGEBRA);
    const bool staged = device->is_gpu && !world.takes_device_memory;
    bool room = true;
    for (int way = SENT; way <= RECEIVED; way++) {
        lists[way] = must(calloc(1, list_bytes));
        room = room && (halo->lists[way] = device->allocate(MEMORY_DEVICE, list_bytes)) &&
               (halo->buffers[way] = device->allocate(MEMORY_DEVICE, bytes)) &&
               (!staged || (halo->staging[way] = device->allocate(MEMORY_SHARED, bytes)));
    }
    list_messages(halo, split, part, whole_slices, lists);
    for (int way = SENT; way <= RECEIVED; way++) {
        qsort(lists[way], (size_t)halo->sites, sizeof *lists[way], by_cell);
        if (room)
            device->copy(halo->lists[way], lists[way], list_bytes);
        free(lists[way]);
    }
    return room;
}

void halo_close(struct halo *halo)
{
    for (int way = SENT; halo->box && way <= RECEIVED; way++) {
        halo->box->device->release(MEMORY_DEVICE, halo->lists[way]);
        halo->box->device->release(MEMORY_DEVICE, halo->buffers[way]);
        halo->box->device->release(MEMORY_SHARED, halo->staging[way]);
    }
    *halo = (struct halo){0};
}

/* Packs or unpacks the fields, which lie one after the other in the buffer. */
static void transfer(const struct halo *halo, int way, char *buffer, const struct stale *fields,
                     int count)
{
    const struct lattice *box = halo->box;
    for (int i = 0; i < count; i++) {
        const int reals = content_reals(fields[i].content, box->shape.colors);
        box->kernels->pack(&box->layout,
                           &(struct pack_job){way == RECEIVED, fields[i].field, buffer,
                                              halo->lists[way], halo->sites, reals});
        buffer += (size_t)halo->sites * site_bytes(halo, fields[i].content);
    }
}

/* The fields of one exchange have the same content. Whole slices bring stale edges with them, which
 * unpacking then replaces. */
static int post_messages(const struct halo *halo, const struct stale *fields, int field_count,
                         MPI_Request *requests)
{
    char *const *buffers = halo->staging[SENT] ? halo->staging : halo->buffers;
    const size_t bytes = site_bytes(halo, fields[0].content);
    MPI_Datatype site;
    MPI_Type_contiguous((int)bytes, MPI_BYTE, &site);
    MPI_Type_commit(&site);
    int posted = 0;
    for (int tag = 0; tag < field_count * halo->message_count; tag++) {
        const int f = tag / halo->message_count;
        const struct halo_message *message = &halo->messages[tag % halo->message_count];
        const size_t earlier_fields = (size_t)f * (size_t)halo->sites * bytes;
        char *ends[2];
        for (int way = SENT; way <= RECEIVED; way++)
            ends[way] =
                (message->in_field ? (char *)fields[f].field : buffers[way] + earlier_fields) +
                message->first[way] * bytes;
        MPI_Irecv(ends[RECEIVED], message->count, site, message->peer[RECEIVED], tag,
                  MPI_COMM_WORLD, &requests[posted++]);
        if (halo->staging[SENT])
            halo->box->device->copy(
                ends[SENT], halo->buffers[SENT] + earlier_fields + message->first[SENT] * bytes,
                (size_t)message->count * bytes);
        MPI_Isend(ends[SENT], message->count, site, message->peer[SENT], tag, MPI_COMM_WORLD,
                  &requests[posted++]);
    }
    MPI_Type_free(&site);
    return posted;
}

/* Most MPIs move data only inside their calls, so a CPU looks in between pieces of the interior. */
static void exchange_during_interior(const struct halo *halo, const struct stale *fields, int count,
                                     const struct stencil_job *job, bool counting)
{
    enum { PIECES = 4 };
    const struct lattice *box = halo->box;
    const struct cover *cover = cover_for(&box->layout, job->stencil);
    const int first = cover->border_count, tiles = cover->count - first;
    MPI_Request requests[2 * HALO_FIELDS * HALO_MESSAGES];
    if (box->device->is_gpu) {
        box->device->finish(); /* an error stays, for the next tally */
        box_run_tiles(box, *job, counting, first, first + tiles);
    }
    const int posted = post_messages(halo, fields, count, requests);
    for (int piece = 0, done = 0; !box->device->is_gpu && piece < PIECES; piece++) {
        MPI_Testall(posted, requests, &done, MPI_STATUSES_IGNORE);
        box_run_tiles(box, *job, counting, first + piece * tiles / PIECES,
                      first + (piece + 1) * tiles / PIECES);
    }
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it ignores the count */
    MPI_Waitall(posted, requests, MPI_STATUSES_IGNORE);
    if (halo->staging[RECEIVED])
        box->device->copy(halo->buffers[RECEIVED], halo->staging[RECEIVED],
                          (size_t)(count * halo->sites) * site_bytes(halo, fields[0].content));
}

void halo_run(const struct halo *halo, const struct stale *fields, int count,
              const struct stencil_job *job, bool counting)
{
    const struct lattice *box = halo->box;
    const bool exchanges = count > 0 && world.size > 1; /* a lone rank is its own neighbour */
    transfer(halo, SENT, halo->buffers[SENT], fields, count);
    if (exchanges)
        exchange_during_interior(halo, fields, count, job, counting);
    transfer(halo, RECEIVED, halo->buffers[exchanges ? RECEIVED : SENT], fields, count);
    const struct cover *cover = cover_for(&box->layout, job->stencil);
    box_run_tiles(box, *job, counting, 0, exchanges ? cover->border_count : cover->count);
}
