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
    job->out = (struct site_array){scratch, ENCODING_NATIVE, job->in.reals};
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

bool links_read(const struct lattice *lattice, void *links, const struct settings *settings,
                struct source source, bool *open_boundary)
{
    struct resident resident = {lattice, links};
    struct pump pump = {.settings = settings,
                        .device = lattice->device,
                        .field = source.field,
                        .in = source,
                        .job = {.op = SITE_PROJECT, .args.projection.method = PROJECT_POLAR},
                        .work = import_chunk,
                        .scratch_reals = source.field->reals,
                        .context = &resident};
    const bool read = pump_run(&pump);
    *open_boundary = pump.open_boundary;
    return read;
}

bool links_write(const struct lattice *lattice, void *links, const struct settings *settings,
                 struct field *field, struct writer *out)
{
    struct resident resident = {lattice, links};
    struct pump pump = {
        .settings = settings,
        .device = lattice->device,
        .field = field,
        .out = out,
        .job = {.op = SITE_COMPLETE, .args.polish = lattice->arithmetic == ARITHMETIC_SINGLE},
        .work = export_chunk,
        .scratch_reals = field->reals,
        .context = &resident};
    return pump_run(&pump);
}
