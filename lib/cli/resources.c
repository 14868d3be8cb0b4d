#include "lib/cli/resources.h"

#include "kernels/backend.h"
#include "lib/mpi/ranks.h"

#include <stdlib.h>
#include <strings.h>

enum { MOST_THREADS = 1024 };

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

int resource_options(struct resources *resources, unsigned traits,
                     struct cli_option options[RESOURCE_OPTIONS])
{
    int count = 0;
    if (traits & COMPUTES) {
        options[count++] = (struct cli_option){"device", "auto|cpu|gpu|gpu:N", parse_device,
                                               resources, "where to compute (auto: the quicker)"};
        options[count++] =
            (struct cli_option){"threads", "N", parse_count, &resources->threads, "CPU threads"};
    }
    if (traits & SPLITS)
        options[count++] = (struct cli_option){"split", "XxYxZxT", parse_lattice, resources->split,
                                               "MPI ranks along each direction"};
    return count;
}

void resources_start(struct resources *resources, unsigned traits, int argc, char **argv)
{
    *resources = (struct resources){.gpu_index = -1, .ranks = 1, .local_ranks = 1};
    ranks_start(resources, traits & SPLITS, argc, argv);
}

void resources_settle(struct resources *resources)
{
    const char *simd = getenv("QCD_SIMD");
    resources->cpu = cpu_backend(simd && *simd ? simd : NULL);
    if (!resources->cpu)
        usage_error("QCD_SIMD is '%s', which this CPU or this build does not have", simd);
    const int *split = resources->split;
    if (resources->threads > MOST_THREADS)
        usage_error("--threads takes at most %d", MOST_THREADS);
    if (split[0] > 0 && (int64_t)split[0] * split[1] * split[2] * split[3] != resources->ranks)
        usage_error("--split %s does not make one box for each rank, of which there %s %d",
                    lattice_name(split).text, resources->ranks > 1 ? "are" : "is",
                    resources->ranks);
    settle_threads(resources);
}
