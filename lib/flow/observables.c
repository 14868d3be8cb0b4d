#include "lib/flow/observables.h"

#include <math.h>

#define CHARGE_FACTOR (1 / (4 * M_PI * M_PI))

static double slice_volume(const struct lattice *lattice)
{
    return (double)lattice->shape.dims[0] * lattice->shape.dims[1] * lattice->shape.dims[2];
}

/* A temporal plaquette counts half for each slice that it touches. At an open boundary the
 * spatial ones count half too, and the clover is left out. */
static struct slice_sums sums_of_slice(const struct flow *flow, int t)
{
    const struct lattice *lattice = &flow->space->lattice;
    double(*tallies)[TALLIES] = lattice->slices;
    const int last = lattice->shape.dims[3] - 1, before = t > 0 ? t - 1 : last;
    const double unit = 3 * lattice->shape.colors * slice_volume(lattice);
    const bool open_before = flow->open_boundary && t == 0;
    const bool open_after = flow->open_boundary && t == last;
    const double spatial = unit - tallies[t][TALLY_PLAQUETTE_S];
    const double temporal = (open_before ? 0 : unit - tallies[before][TALLY_PLAQUETTE_T]) +
                            (open_after ? 0 : unit - tallies[t][TALLY_PLAQUETTE_T]);
    if (open_before || open_after)
        return (struct slice_sums){.plaquette_energy = spatial + temporal};
    const bool rectangles_fit = !flow->open_boundary || (t >= 2 && t <= last - 2);
    return (struct slice_sums){2 * spatial + temporal, tallies[t][TALLY_ENERGY_S],
                               tallies[t][TALLY_ENERGY_T], CHARGE_FACTOR * tallies[t][TALLY_CHARGE],
                               rectangles_fit ? CHARGE_FACTOR * tallies[t][TALLY_IMPROVED_CHARGE]
                                              : 0};
}

/* Between steps the spare links and X hold nothing, so the leaves go there. */
static void launch_measurement(const struct flow *flow, bool improved)
{
    const struct lattice *lattice = &flow->space->lattice;
    void *const *fields = flow->space->fields;
    struct stencil_job job = {.stencil = STENCIL_LEAVES,
                              .links = flow->links,
                              .pairs = fields[FLOW_PAIRS],
                              .leaves = {fields[FLOW_LINKS_A], fields[FLOW_X]}};
    lattice_run_counting(lattice, job);
    job.stencil = STENCIL_CLOVERS;
    lattice_run_counting(lattice, job);
    if (!improved)
        return;
    flow_pair_links(flow, flow->links);
    job.stencil = STENCIL_IMPROVED_CHARGE;
    lattice_run_counting(lattice, job);
}

static struct slice_sums bulk_of(const struct lattice *lattice, const struct slice_sums *slices,
                                 int margin)
{
    const double sites = slice_volume(lattice) * (lattice->shape.dims[3] - 2 * margin);
    struct slice_sums bulk = {0};
    for (int t = margin; t < lattice->shape.dims[3] - margin; t++) {
        bulk.plaquette_energy += slices[t].plaquette_energy;
        bulk.energy_s += slices[t].energy_s;
        bulk.energy_t += slices[t].energy_t;
        bulk.charge += slices[t].charge;
        bulk.improved_charge += slices[t].improved_charge;
    }
    bulk.plaquette_energy /= sites;
    bulk.energy_s /= sites;
    bulk.energy_t /= sites;
    return bulk;
}

bool measure(const struct flow *flow, bool improved, int margin, struct observables *result,
             struct slice_sums *slices)
{
    const struct lattice *lattice = &flow->space->lattice;
    const int count = lattice->shape.dims[3];
    launch_measurement(flow, improved);
    if (!lattice_tally(lattice))
        return false;
    double traces = 0;
    for (int t = 0; t < count; t++) {
        slices[t] = sums_of_slice(flow, t);
        traces += lattice->slices[t][TALLY_PLAQUETTE_S] + lattice->slices[t][TALLY_PLAQUETTE_T];
    }
    const double plaquettes = slice_volume(lattice) * (6 * count - (flow->open_boundary ? 3 : 0));
    *result = (struct observables){traces / (lattice->shape.colors * plaquettes),
                                   bulk_of(lattice, slices, margin)};
    return true;
}
