/* Times the flow on a resident field. */
#include "lib/cli/options.h"
#include "lib/flow/observables.h"
#include "lib/flow/wflow.h"
#include "lib/lattice/links.h"
#include "tests/bench/timing.h"

#include <math.h>
#include <stdio.h>

static enum arithmetic arithmetic;
static int colors = 3;
static bool wilson_only;

/* Small enough that the field stays rough: smooth links would draw less power. */
static void step(void *flow)
{
    flow_step(flow, 1e-4);
}

static void measure_once(void *context)
{
    static struct slice_sums slices[EXTENT_LIMIT];
    struct observables values;
    if (!measure(context, false, 0, &values, slices))
        exit(exit_status(false));
}

/* Seconds for a Wilson step, a Symanzik step and a measurement. */
static void time_flow(const struct settings *settings, const struct backend *device,
                      struct field *field, double seconds[3])
{
    const struct flow_state wilson = {"wilson", 0, 1, 0}, symanzik = {"symanzik", -1.0 / 12, 1, 0};
    struct flow_space space;
    struct flow flow = {&space, .state = wilson};
    const struct noise_args rough = {.seed = 1, .matrix = RANDOM_EXPONENTIAL, .width = 0.3};
    const unsigned needs = flow_needs(wilson_only ? &wilson : &symanzik, false, false);
    if (!flow_space_open(&space, settings, device, flow_shape(field, arithmetic, needs), needs,
                         &flow.links) ||
        !links_generate(&space.lattice, flow.links, rough))
        exit(exit_status(false));
    seconds[0] = median_seconds(device, step, &flow);
    seconds[2] = median_seconds(device, measure_once, &flow);
    flow.state = symanzik;
    seconds[1] = wilson_only ? NAN : median_seconds(device, step, &flow);
    lattice_free_field(&space.lattice, flow.links);
    flow_space_close(&space);
}

static const struct cli_option options[] = {
    {"precision", ARITHMETIC_NAMES, parse_choice, &arithmetic, "of the arithmetic"},
    {"colors", "N", parse_count, &colors, "2 or 3"},
    {"wilson", NULL, parse_flag, &wilson_only, "leave out Symanzik, and so its deeper halos"},
    {0},
};

static const struct tool tool = {"time-flow",
                                 "[OPTIONS] LATTICE...",
                                 "Prints the lattice, its sites, and the seconds for a Wilson "
                                 "step, a Symanzik step and a measurement.",
                                 "time-flow --device gpu 32x32x32x64",
                                 TAKES_INPUTS | COMPUTES | SPLITS,
                                 options};

int main(int argc, char **argv)
{
    const struct settings settings = parse_command_line(&tool, argc, argv);
    const struct backend *device = device_for(&settings.resources, INFINITY);
    for (int i = 0; device && i < settings.input_count; i++) {
        int dims[4];
        parse_lattice(&(struct cli_option){.name = "lattice", .target = dims}, settings.inputs[i]);
        struct field field = field_of_matrices(dims, colors == 2 ? 2 : 3, true);
        double seconds[3];
        time_flow(&settings, device, &field, seconds);
        printf("%s %.0f %.4g %.4g %.4g\n", settings.inputs[i], (double)field.sites, seconds[0],
               seconds[1], seconds[2]);
    }
    return exit_status(device != NULL);
}
