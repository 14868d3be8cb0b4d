#include "lib/jobs/heatbath.h"

#include "kernels/ops/heatbath.h"
#include "lib/base/progress.h"
#include "lib/resident/driver.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct sampler {
    const struct settings *settings;
    const struct chain *chain;
    struct lattice lattice;
    int updates; /* so far */
};

/* The topological charge is the slowest mode. Its autocorrelation time grows with a high power of
 * the inverse spacing, which is here in units of that at 0.1 fm. */
void chain_fill_defaults(struct chain *chain)
{
    const double fineness =
        chain->colors == 3 ? exp(1.65 * (chain->beta - 5.96)) : exp(3.4 * (chain->beta - 2.43));
    const int separation = (int)fmin(500, 10 * fmax(1, round(3 * pow(fineness, 4))));
    if (chain->separation < 0)
        chain->separation = separation;
    if (chain->thermalise < 0)
        chain->thermalise = (int)fmax(200, 10 * separation);
    if (chain->overrelax < 0)
        chain->overrelax = (int)round(fmin(10, 4 * fmax(1, fineness)));
}

static int total_updates(const struct chain *chain)
{
    return chain->thermalise + (chain->count - 1) * chain->separation;
}

static void sweep(struct sampler *sampler, bool overrelax)
{
    const struct chain *chain = sampler->chain;
    const int *dims = chain->dims;
    struct heatbath_args args = {
        .links = sampler->lattice.fields[LINKS],
        .stream = {chain->seed, (uint32_t)sampler->updates, RANDOM_HEATBATH},
        .beta = chain->beta,
        .overrelax = overrelax,
        .sets = (dims[0] | dims[1] | dims[2] | dims[3]) & 1 ? 3 : 2};
    for (args.mu = 0; args.mu < 4; args.mu++)
        for (args.set = 0; args.set < args.sets; args.set++)
            lattice_apply(&sampler->lattice, &heatbath_kernel, &args);
}

static bool advance(struct sampler *sampler, int updates)
{
    for (int i = 0; i < updates; i++, sampler->updates++) {
        for (int k = 0; k <= sampler->chain->overrelax; k++)
            sweep(sampler, k > 0);
        if (!lattice_wait(&sampler->lattice))
            return false;
        progress_set((double)sampler->updates / total_updates(sampler->chain));
    }
    return true;
}

static bool write_sample(struct sampler *sampler, struct writer *writer)
{
    const struct chain *chain = sampler->chain;
    struct field field = field_of_matrices(chain->dims, chain->colors, true);
    history_add(&field.history,
                "--beta %s --lattice %s --colors %d --seed %" PRIu64
                " --start %s --overrelax %d --thermalise %d",
                exact_number(chain->beta).text, lattice_name(chain->dims).text, chain->colors,
                chain->seed, choice_name(START_NAMES, chain->start).text, chain->overrelax,
                sampler->updates);
    field.history.has_number = true;
    field.history.number = sampler->updates;
    const bool written = write_resident(&sampler->lattice, sampler->settings,
                                        sampler->lattice.fields[LINKS], &field, writer);
    field_free(&field);
    return written;
}

static char *own_path(const struct settings *settings, int updates)
{
    const struct format *format = settings->write.format ? settings->write.format : &default_format;
    return formatted("%s/cfg_%06d.%s", settings->out_dir, updates, format->name);
}

static bool can_write_chain(const struct settings *settings, const struct chain *chain)
{
    const struct field field = field_of_matrices(chain->dims, chain->colors, true);
    bool possible = writer_can_hold(&settings->write, &field);
    for (int i = 0; possible && settings->out_dir && i < chain->count; i++) {
        char *path = own_path(settings, chain->thermalise + i * chain->separation);
        possible = output_may_replace(path, settings->write.replaces);
        free(path);
    }
    return possible;
}

static bool write_own_file(struct sampler *sampler)
{
    char *path = own_path(sampler->settings, sampler->updates);
    struct writer writer;
    const bool written = writer_open(&writer, path, &sampler->settings->write) &&
                         writer_close(&writer, write_sample(sampler, &writer));
    free(path);
    return written;
}

static bool start_chain(struct sampler *sampler)
{
    const struct settings *settings = sampler->settings;
    const struct chain *chain = sampler->chain;
    const struct lattice_plan plan = plan_for_links(chain->dims, chain->colors);
    const double stages = total_updates(chain) * (chain->overrelax + 4.0);
    if (!lattice_open(&sampler->lattice, &settings->resources, &plan,
                      lattice_wants_gpu(&settings->resources, &plan, stages)))
        return false;
    detail("on %s: %d updates to thermalise and %d between configurations, each with %d of "
           "overrelaxation",
           sampler->lattice.device->name, chain->thermalise, chain->separation, chain->overrelax);
    const struct start_args start = {
        sampler->lattice.fields[LINKS], {chain->seed, 0, RANDOM_LINKS}, chain->start == START_HOT};
    lattice_apply(&sampler->lattice, &start_links_kernel, &start);
    return true;
}

bool heatbath_run(const struct settings *settings, const struct chain *chain)
{
    struct sampler sampler = {.settings = settings, .chain = chain};
    struct writer stream = {0};
    bool running =
        can_write_chain(settings, chain) &&
        (settings->out_dir || writer_open(&stream, settings->output, &settings->write)) &&
        start_chain(&sampler);
    progress_begin("updating");
    for (int i = 0; running && i < chain->count; i++)
        running = advance(&sampler, i == 0 ? chain->thermalise : chain->separation) &&
                  (settings->out_dir ? write_own_file(&sampler) : write_sample(&sampler, &stream));
    progress_end();
    lattice_close(&sampler.lattice);
    return writer_close(&stream, running);
}
