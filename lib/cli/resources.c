#include "lib/cli/resources.h"

#include "kernels/backend.h"
#include "lib/cli/files.h"
#include "lib/mpi/ranks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_THREADS = 1024 };

/* Of this process's command line, for `struct command`. */
static char *job_options; /* NULL once the other ranks have been met */
static enum sharing sharing;

static void parse_device(const struct cli_option *option, const char *text)
{
    struct resources *resources = option->target;
    int64_t index = 0;
    const bool numbered = strncasecmp(text, "gpu:", 4) == 0 && parse_integer(text + 4, &index);
    const int choice = numbered ? DEVICE_GPU : choice_index("auto|cpu|gpu", text);
    if (choice < 0 || index < 0 || index > 1023)
        bad_value(option, text, option->value);
    resources->device = (enum device_choice)choice;
    resources->gpu_index = numbered ? (int)index : -1;
}

static void parse_threads(const struct cli_option *option, const char *text)
{
    parse_count(option, text);
    if (*(int *)option->target > MOST_THREADS)
        usage_error("--threads takes at most %d", MOST_THREADS);
}

/* The option has no target if the tool does not split. */
static void parse_split(const struct cli_option *option, const char *text)
{
    const int choice = choice_index("auto|none", text);
    if (choice < 0 && (!option->target || !isdigit((unsigned char)*text)))
        bad_value(option, text, option->value);
    if (choice < 0)
        parse_lattice(option, text);
    else if (option->target)
        memset(option->target, 0, sizeof(int[4]));
    sharing = choice == 1 ? SHARE_NEVER : SHARE_ALWAYS;
}

int resource_options(struct resources *resources, unsigned traits,
                     struct cli_option options[RESOURCE_OPTIONS])
{
    int count = 0;
    if (traits & COMPUTES) {
        options[count++] = (struct cli_option){"device", "auto|cpu|gpu|gpu:N", parse_device,
                                               resources, "where to compute (auto: the quicker)"};
        options[count++] =
            (struct cli_option){"threads", "N", parse_threads, &resources->threads, "CPU threads"};
    }
    options[count++] =
        traits & SPLITS
            ? (struct cli_option){"split", "auto|none|XxYxZxT", parse_split, resources->split,
                                  "share the lattice among MPI ranks, or not"}
            : (struct cli_option){"split", "auto|none", parse_split, NULL,
                                  "one job for all MPI ranks, or one for each"};
    return count;
}

/* Ranks whose own options are right wait in MPI for this one, and some launchers let them wait for
 * ever. So it meets them with a job that is no other's. They do not come if a --split none follows
 * the wrong option. */
static void release_other_ranks(int status, void *unused)
{
    enum { PATIENCE_SECONDS = 30 };
    (void)unused;
    if (status != STATUS_USAGE || !job_options)
        return;
    const struct launcher launcher = launcher_find();
    append(&job_options, "\nwrong on rank %d", launcher.rank);
    alarm(PATIENCE_SECONDS);
    ranks_start(&(struct resources){0}, &launcher,
                &(struct command){.options = job_options, .sharing = sharing});
}

void resources_start(struct resources *resources)
{
    *resources = (struct resources){.gpu_index = -1, .ranks = 1};
    job_options = copy_of(tool_name);
    on_exit(release_other_ranks, NULL);
}

/* A wrapper may give each rank of one job its own GPU and threads. */
void resources_note_option(const struct cli_option *option, const char *text)
{
    if (option->parse != parse_device && option->parse != parse_threads)
        append(&job_options, "\n--%s=%s", option->name, option->value ? text : "");
}

void resources_settle(struct resources *resources)
{
    const char *simd = getenv("QCD_SIMD");
    resources->cpu = cpu_backend(simd && *simd ? simd : NULL);
    if (!resources->cpu)
        usage_error("QCD_SIMD is '%s', which this CPU or this build does not have", simd);
}

void resources_share(struct settings *settings, unsigned traits)
{
    struct resources *resources = &settings->resources;
    const struct launcher launcher = launcher_find();
    resources->launched = getenv("OMPI_COMM_WORLD_SIZE") != NULL; /* perhaps as the only rank */
    resources->local_rank = launcher.local_rank;
    resources->local_ranks = launcher.local_ranks;
    resources->mask_ranks = launcher.shares_mask ? launcher.local_ranks : 1;
    char *options = job_options;
    job_options = NULL; /* now, since only rank 0 comes back */
    int count = 0;
    const char **inputs = all_inputs(settings, &count);
    const struct command command = {options,         inputs, count, result_descriptor(settings),
                                    traits & SPLITS, sharing};
    if (!ranks_start(resources, &launcher, &command))
        exit(exit_status(false));
    free(options);
    free(inputs);
    const int *split = resources->split;
    if (split[0] > 0 && (int64_t)split[0] * split[1] * split[2] * split[3] != resources->ranks)
        usage_error("--split %s does not make one box for each rank, of which there %s %d",
                    lattice_name(split).text, resources->ranks > 1 ? "are" : "is",
                    resources->ranks);
    settle_threads(resources);
    if (launcher.ranks > 1 && (traits & COMPUTES))
        detail("rank %d: %d CPU thread%s", launcher.rank, resources->threads,
               resources->threads == 1 ? "" : "s");
}
