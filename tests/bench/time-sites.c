/* Times the kernels of the site-local tools on data that lie in the device's memory. */
#include "lib/cli/options.h"
#include "lib/lattice/lattice.h"
#include "tests/bench/timing.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct backend *device;
static int dims[4] = {32, 32, 32, 64};
static uint8_t *verdicts;

static struct site_array new_array(enum encoding encoding, int reals)
{
    const size_t sites = (size_t)dims[0] * (size_t)dims[1] * (size_t)dims[2] * (size_t)dims[3];
    return (struct site_array){
        must(device->allocate(MEMORY_DEVICE, sites * SITE_BYTES(encoding, reals))), encoding,
        reals};
}

static void launch(void *context)
{
    struct site_job job = *(struct site_job *)context;
    job.colors = 3;
    job.count = dims[0] * dims[1] * dims[2] * dims[3];
    job.verdicts = verdicts;
    memcpy(job.dims, dims, sizeof job.dims);
    device_launch(device, &job);
}

static struct site_array made_by(struct site_job job, enum encoding encoding, int reals)
{
    job.out = new_array(encoding, reals);
    launch(&job);
    return job.out;
}

static void time_job(const char *name, struct site_job job, enum encoding encoding, int reals)
{
    job.out = new_array(encoding, reals);
    printf("%s %s %.4g\n", name, choice_name(PRECISION_NAMES, encoding).text,
           median_seconds(device, launch, &job));
    device->release(MEMORY_DEVICE, job.out.data);
}

static struct lattice lattice;
static struct stencil_job outer = {.stencil = STENCIL_OUTER,
                                   .outer = {.hops = 3, .accumulates = true}};

static bool fill_outer(void *context, const struct lattice *opened)
{
    (void)context;
    struct field vector = field_of_fermions(dims, 3, 1), sum = field_of_matrices(dims, 3, false);
    for (int k = 0; k < OUTER_BATCH; k++) {
        if (k % 4 == 0)
            outer.vectors[k / 4] = must(lattice_new_field(opened, CONTENT_ALGEBRA));
        outer.outer.weights[k] = 1;
        struct move noise = {.field = &vector,
                             .job.op = SITE_NOISE,
                             .content = CONTENT_ALGEBRA,
                             .first_slot = k % 4};
        if (!lattice_move(opened, (void *)outer.vectors[k / 4], &noise))
            return false;
    }
    outer.out = must(lattice_new_field(opened, CONTENT_MATRICES));
    return lattice_move(
        opened, outer.out,
        &(struct move){.field = &sum, .job.op = SITE_RANDOM, .content = CONTENT_MATRICES});
}

static void add_both_hops(void *context)
{
    (void)context;
    for (outer.outer.hops = 1; outer.outer.hops <= 3; outer.outer.hops += 2)
        lattice_run(&lattice, outer);
}

static bool time_outer(const struct settings *settings)
{
    struct lattice_shape shape = {.colors = 3};
    memcpy(shape.dims, dims, sizeof shape.dims);
    if (!lattice_open(&lattice, settings, device, shape, (struct lattice_user){.fill = fill_outer}))
        return false;
    for (outer.outer.count = 1; outer.outer.count <= OUTER_BATCH; outer.outer.count *= OUTER_BATCH)
        printf("oprod-%d double %.4g\n", outer.outer.count,
               median_seconds(device, add_both_hops, NULL));
    return true;
}

static const struct cli_option options[] = {
    {"lattice", "XxYxZxT", parse_lattice, dims, "extents"},
    {0},
};

static const struct tool tool = {"time-sites",
                                 "[OPTIONS]",
                                 "Prints each kernel's name, precision and seconds.",
                                 "time-sites --device gpu",
                                 COMPUTES,
                                 options};

int main(int argc, char **argv)
{
    const struct settings settings = parse_command_line(&tool, argc, argv);
    if (!(device = device_for(&settings.resources, INFINITY)))
        return exit_status(false);
    verdicts = new_array(ENCODING_SINGLE, 1).data;
    const struct site_job noise = {.op = SITE_NOISE};
    const struct site_job links = {.op = SITE_RANDOM, .args.noise.matrix = RANDOM_HAAR};
    const struct site_job momenta = {.op = SITE_RANDOM, .args.noise.width = 1};
    const struct site_job vector = {.in = made_by(noise, ENCODING_DOUBLE, 6)};
    const struct site_job spinor = {.in = made_by(noise, ENCODING_DOUBLE, 24)};
    for (enum encoding encoding = ENCODING_DOUBLE; encoding <= ENCODING_SINGLE; encoding++) {
        time_job("noise-1", noise, encoding, 6);
        time_job("noise-4", noise, encoding, 24);
        time_job("convert-1", vector, encoding + 1, 6);
        time_job("convert-4", spinor, encoding + 1, 24);
        struct site_job job = {.op = SITE_PROJECT, .in = made_by(links, encoding, 72)};
        time_job("reunit", job, encoding, 72);
        job = (struct site_job){.op = SITE_UPDATE,
                                .in = job.in,
                                .with = made_by(momenta, encoding, 72),
                                .args.step = 0.1};
        time_job("update", job, encoding, 72);
    }
    return exit_status(time_outer(&settings));
}
