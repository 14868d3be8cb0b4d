#include "lib/scale/doubts.h"

#include "lib/scale/arrange.h"
#include "lib/scale/curve.h"

#include <inttypes.h>
#include <math.h>

/* Below this many autocorrelation times the error is itself uncertain by about a third, and tends
 * to come out too small. */
enum { FEWEST_TAUS = 50 };

/* Q should move at least this often, or in one step out of four if that is less. */
enum { FEWEST_MOVES = 10 };

static void doubt_length(struct analysis *analysis)
{
    const size_t count = analysis->ensemble->count;
    int slowest = RESULT_T0;
    for (int i = 0; i < RESULTS; i++)
        if (analysis->results[i].tau_int > analysis->results[slowest].tau_int * (1 + 1e-9))
            slowest = i;
    const double tau_int = analysis->results[slowest].tau_int;
    if (count == 1)
        analysis_warn(analysis, copy_of("the ensemble is too short for errors: one configuration"));
    else if ((double)count < FEWEST_TAUS * tau_int)
        analysis_warn(analysis,
                      formatted("the ensemble is too short for reliable errors: %zu configurations "
                                "are fewer than %d times the tau_int of %s, %.1f",
                                count, FEWEST_TAUS, result_names[slowest].label, tau_int));
}

/* A move is half a unit from where Q last moved to, so that noise about a half-integer is none. */
static void doubt_topology(struct analysis *analysis)
{
    const size_t steps = analysis->ensemble->count - analysis->chains.replicas;
    size_t moves = 0;
    double settled = 0;
    for (size_t i = 0; i < analysis->ensemble->count; i++) {
        const bool starts = starts_replica(analysis->ensemble, i);
        if (starts || fabs(analysis->charges[i] - settled) > 0.5) {
            settled = analysis->charges[i];
            moves += !starts;
        }
    }
    if (moves < FEWEST_MOVES && 4 * moves < steps)
        analysis_warn(
            analysis,
            formatted("topology is %sfrozen: Q moves in %zu of %zu steps, so <Q>, chi and "
                      "their errors cannot be trusted, and the scales may be biased",
                      moves > 0 ? "nearly " : "", moves, steps));
}

static void doubt_sequence(struct analysis *analysis)
{
    const struct chains *chains = &analysis->chains;
    if (chains->spacing == 0)
        analysis_warn(analysis, copy_of("the configurations' numbers are not evenly spaced; "
                                        "autocorrelations take them as consecutive"));
    if (chains->missing > 0)
        analysis_warn(analysis,
                      formatted("the sequence of numbers, in steps of %" PRId64 ", lacks %" PRId64
                                "; autocorrelations allow for the gaps",
                                chains->spacing, chains->missing));
    const struct configuration *pair[2];
    const size_t twins = count_twins(analysis->ensemble, pair);
    if (twins > 0)
        analysis_warn(analysis,
                      formatted("configuration %" PRId64 " has exactly the measurements of %" PRId64
                                " (%zu such in all): a duplicate, unless an update was rejected",
                                pair[1]->number, pair[0]->number, twins));
}

static void doubt_grid(struct analysis *analysis)
{
    const double coarse = 0.35, t0 = analysis->results[RESULT_T0].value;
    double widest = 0;
    for (size_t i = 0; i < analysis->ensemble->count; i++) {
        const struct configuration *member = &analysis->ensemble->members[i];
        const size_t row = curve_row_before(member, t0) + 1;
        if (row < member->count)
            widest = fmax(widest, member->points[row].time - member->points[row - 1].time);
    }
    if (widest > coarse * t0)
        analysis_warn(
            analysis,
            formatted("rows near t0 are %.3g apart, and the errors leave out that of interpolating "
                      "between them; use a smaller qcd-wflow --every, or none",
                      widest));
}

void raise_doubts(struct analysis *analysis)
{
    doubt_grid(analysis);
    doubt_length(analysis);
    doubt_topology(analysis);
    doubt_sequence(analysis);
}
