#include "lib/cli/options.h"
#include "lib/jobs/heatbath.h"

static struct chain chain = {
    .beta = -1, .colors = 3, .thermalise = -1, .separation = -1, .overrelax = -1, .count = 1};
static struct seed seed;

static const struct cli_option options[] = {
    {"beta", "B", parse_nonnegative, &chain.beta, "coupling of the Wilson action"},
    {"lattice", "XxYxZxT", parse_lattice, chain.dims, "extents"},
    {"seed", "N|random", parse_seed, &seed, "seed, from 0 to 2^64 - 1"},
    {"count", "K", parse_count, &chain.count, "how many configurations"},
    {"colors", "N", parse_count, &chain.colors, "2 or 3 (default)"},
    {"start", START_NAMES, parse_choice, &chain.start, "from unit (default) or random links"},
    {"thermalise", "N", parse_index, &chain.thermalise, "updates before the first"},
    {"thermalize", "N", NULL, NULL, NULL},
    {"separation", "N", parse_count, &chain.separation, "updates between two"},
    {"overrelax", "N", parse_index, &chain.overrelax, "overrelaxation sweeps in an update"},
    {0},
};

static const struct tool tool = {
    "qcd-heatbath",
    "--beta B --lattice XxYxZxT --seed N [OPTIONS]",
    "Generates quenched configurations of the Wilson action.",
    "qcd-heatbath --beta 5.8 --lattice 8x8x8x8 --seed 1 --count 10 -o ensemble.ildg",
    WRITES_FIELDS | WRITES_EACH_INPUT | COMPUTES | SPLITS,
    options};

static void check_chain(void)
{
    if (chain.beta < 0 || chain.dims[0] == 0 || !seed.given)
        usage_error("give --beta, --lattice and --seed; see --help");
    if (chain.colors != 2 && chain.colors != 3)
        usage_error("--colors takes 2 or 3");
    if (chain.beta > 1e6 || chain.overrelax > 1000)
        usage_error("--beta takes at most 1e6, and --overrelax at most 1000");
    for (int d = 0; d < 4; d++)
        if (chain.dims[d] < 2)
            usage_error("every extent must be 2 or more: with 1, a link is in its own staple");
    chain_fill_defaults(&chain);
    if (chain.thermalise + (double)chain.count * chain.separation >= 1 << 30)
        usage_error("a chain has fewer than 2^30 updates");
}

int main(int argc, char **argv)
{
    struct settings settings = parse_command_line(&tool, argc, argv);
    check_chain();
    check_lfn(&settings, settings.out_dir ? chain.count : 1);
    prepare_outputs(&settings);
    chain.seed = seed.value;
    return exit_status(heatbath_run(&settings, &chain));
}
