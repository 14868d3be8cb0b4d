#include "lib/lattice/links.h"

#include <string.h>

struct resident {
    const struct lattice *lattice;
    void *links;
};

static void transfer_chunk(const struct resident *resident, enum transfer transfer,
                           const struct site_job *chunk, double *buffer)
{
    const struct lattice *lattice = resident->lattice;
    struct transfer_job job = {.transfer = transfer,
                               .first = chunk->first,
                               .count = chunk->count,
                               .field = resident->links};
    job.buffer = buffer;
    memcpy(job.extent, lattice->dims, sizeof job.extent);
    lattice->kernels->transfer(&lattice->layout, &job);
}

static void import_chunk(void *context, struct site_job *job, double *scratch)
{
    const struct resident *resident = context;
    job->out = (struct site_array){scratch, ENCODING_NATIVE, 8 * job->colors * job->colors};
    device_launch(resident->lattice->device, job);
    transfer_chunk(resident, TRANSFER_IMPORT, job, scratch);
}

static void export_chunk(void *context, struct site_job *job, double *scratch)
{
    const struct resident *resident = context;
    transfer_chunk(resident, TRANSFER_EXPORT, job, scratch);
    job->in = (struct site_array){scratch, ENCODING_NATIVE, 8 * job->colors * (job->colors - 1)};
    device_launch(resident->lattice->device, job);
}

static bool pump_links(const struct lattice *lattice, void *links, const struct settings *settings,
                       struct pump *pump)
{
    struct resident resident = {lattice, links};
    pump->settings = settings;
    pump->device = lattice->device;
    pump->work = pump->out ? export_chunk : import_chunk;
    pump->scratch_reals = pump->field->reals;
    pump->context = &resident;
    const bool moved = pump_run(pump);
    pump->context = NULL;
    return moved;
}

bool links_read(const struct lattice *lattice, void *links, const struct settings *settings,
                struct source source, bool *open_boundary)
{
    struct pump pump = {.field = source.field,
                        .in = source,
                        .job = {.op = SITE_PROJECT, .args.projection.method = PROJECT_POLAR}};
    const bool read = pump_links(lattice, links, settings, &pump);
    *open_boundary = pump.open_boundary;
    return read;
}

bool links_generate(const struct lattice *lattice, void *links, const struct settings *settings,
                    struct field *field, struct noise_args noise)
{
    struct pump pump = {.field = field, .job = {.op = SITE_RANDOM, .args.noise = noise}};
    return pump_links(lattice, links, settings, &pump);
}

bool links_write(const struct lattice *lattice, void *links, const struct settings *settings,
                 struct field *field, struct writer *out)
{
    const bool polish = lattice->arithmetic == ARITHMETIC_SINGLE;
    struct pump pump = {
        .field = field, .out = out, .job = {.op = SITE_COMPLETE, .args.polish = polish}};
    return pump_links(lattice, links, settings, &pump);
}
