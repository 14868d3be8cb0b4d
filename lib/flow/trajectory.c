#include "lib/flow/trajectory.h"

#include "lib/base/progress.h"
#include "lib/measure/bulk.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Times that differ by less than this part of a step count as equal. */
#define SLACK 1e-9

/* How far past the reference value --until goes, as in MILC: 0.45 and 0.35 for 0.3. */
#define T2E_MARGIN 1.5
#define SLOPE_MARGIN (7.0 / 6)

#define MOST_STEPS 1e9

/* 3 x 0.1 should read 0.3. */
static double tidy(double time)
{
    struct short_text digits;
    snprintf(digits.text, sizeof digits.text, "%.15g", time);
    return strtod(digits.text, NULL);
}

static double stable_step(const struct scheme *scheme, const struct flow_state *action)
{
    return scheme->reach / action_fastest_rate(action);
}

/* Where the smoothing radius sqrt(8 t) reaches the shortest spatial extent. */
static double radius_limit(const int dims[4])
{
    const double shortest = fmin(dims[0], fmin(dims[1], dims[2]));
    return shortest * shortest / 8;
}

bool course_check(const struct course *course, const struct flow_state *action)
{
    const double stable = stable_step(&fixed_scheme, action);
    const double unit = pow(10, floor(log10(stable)) - 2);
    if (course->step > stable)
        return fail("--step %s is unstable for the %s action; use at most %g, or leave it out",
                    exact_number(course->step).text, action->action, floor(stable / unit) * unit);
    if (course->until != UNTIL_TIME && action->anisotropy != 1)
        return fail("--until does not know the scales of an anisotropic flow; use --time");
    const double shortest = fmin(course->step > 0 ? course->step : stable,
                                 course->every > 0 ? course->every : INFINITY);
    return (course->until == UNTIL_TIME ? course->duration : 1) / shortest <= MOST_STEPS ||
           fail("the flow would take more than %g steps", MOST_STEPS);
}

double course_evaluations(const struct course *course, const struct flow_state *action,
                          const int dims[4])
{
    /* Lattices are usually chosen several times as wide as the scale's smoothing radius. */
    const double time =
        course->until == UNTIL_TIME ? course->duration : 1 + radius_limit(dims) / 16;
    const double adaptive =
        13 * log1p(time * action_fastest_rate(action) / 7); /* steps grow with t */
    const double rows = course->every > 0 ? time / course->every : 0;
    return course->step > 0 ? fixed_scheme.stages * fmax(rows, time / course->step)
                            : adaptive_schemes[0].stages * fmax(rows, adaptive);
}

static const struct lattice *lattice_of(const struct trajectory *trajectory)
{
    return trajectory->flow->lattice;
}

static bool put_ready_rows(struct trajectory *trajectory, bool ended)
{
    struct series *series = &trajectory->series;
    for (int i; (i = series_take_row(series, ended)) >= 0;)
        if (!tables_put_row(trajectory->tables, &series->samples[i], series_slope(series, i)))
            return false;
    return true;
}

static bool take_sample(struct trajectory *trajectory, bool is_row)
{
    struct sample sample = {.time = trajectory->flow->state.time, .wanted = is_row};
    if (!measure(trajectory->flow, is_row && trajectory->course->improved, trajectory->margin,
                 &sample.values, trajectory->slices) ||
        (is_row && trajectory->course->polyakov &&
         !measure_temporal_line(trajectory->flow, &sample.values)))
        return false;
    series_add(&trajectory->series, sample);
    return true;
}

static bool publish_sample(struct trajectory *trajectory)
{
    const struct sample *latest = &trajectory->series.samples[trajectory->series.count - 1];
    return (!latest->wanted ||
            tables_put_slices(trajectory->tables, latest->time, trajectory->slices,
                              lattice_of(trajectory)->plan.dims[3])) &&
           put_ready_rows(trajectory, false);
}

static bool check_boundary(struct trajectory *trajectory)
{
    const struct flow *flow = trajectory->flow;
    if (!flow->open_boundary)
        return true;
    if (flow->state.c1 != 0)
        return fail("the field has open boundaries, which only the Wilson flow supports");
    return choose_margin(flow->lattice, trajectory->course->margin, &trajectory->margin);
}

bool trajectory_open(struct trajectory *trajectory, const struct course *course, struct flow *flow,
                     struct tables *tables, const char *name)
{
    const struct lattice *lattice = flow->lattice;
    const double start = flow->state.time, sum = start + course->duration;
    const double end = start > 0 && course->duration > 0 ? tidy(sum) : sum;
    *trajectory = (struct trajectory){
        .course = course,
        .flow = flow,
        .tables = tables,
        .name = name,
        .start = start,
        .end = course->until == UNTIL_TIME ? end : fmax(start, radius_limit(lattice->plan.dims)),
        .series.offset = action_time_offset(&flow->state),
        .adaptive = {.tolerance = course->tolerance, .start = start},
        .slices = must(calloc((size_t)lattice->plan.dims[3], sizeof(struct slice_sums)))};
    const bool measures = tables_wanted(trajectory->tables) || course->until != UNTIL_TIME;
    return check_boundary(trajectory) && (!measures || take_sample(trajectory, true));
}

static double next_row_time(const struct trajectory *trajectory)
{
    const double every = trajectory->course->every, time = trajectory->flow->state.time;
    if (every == 0)
        return trajectory->end;
    const double multiple = tidy(every * (floor(time / every * (1 + 1e-14) + SLACK) + 1));
    return multiple < trajectory->end - SLACK * every ? multiple : trajectory->end;
}

/* Step `count` of those from `origin` towards `target`. */
static void take_fixed_step(struct trajectory *trajectory, double origin, int64_t count,
                            double target)
{
    struct flow *flow = trajectory->flow;
    const double step = trajectory->course->step, left = target - flow->state.time;
    const bool lands = left <= step * (1 + SLACK) + 1e-14 * target;
    flow_step(flow, lands && left < step * (1 - SLACK) ? left : step);
    flow->state.time = lands ? target : tidy(origin + (double)count * step);
}

static bool scale_is_passed(const struct trajectory *trajectory)
{
    const struct course *course = trajectory->course;
    const struct series *series = &trajectory->series;
    const double reference =
        scale_reference(course->reference, lattice_of(trajectory)->plan.colors);
    return course->until != UNTIL_TIME &&
           sample_t2e(&series->samples[series->count - 1]) > T2E_MARGIN * reference &&
           (course->until == UNTIL_T0 ||
            series_slope(series, series->count - 1) > SLOPE_MARGIN * reference);
}

/* When a rising value will reach its goal, by the secant through the two latest samples. */
static double time_of_goal(const struct sample *latest, double before, double now, double goal)
{
    const double slope = (now - before) / (latest->time - latest[-1].time);
    return now > goal ? latest->time : slope > 0 ? latest->time + (goal - now) / slope : INFINITY;
}

/* A little after --until is likely to be met, so that the last step is no longer than it need be.
 * With --every the flow ends at a row. */
static double expected_end(const struct trajectory *trajectory)
{
    const struct course *course = trajectory->course;
    const struct series *series = &trajectory->series;
    const int last = series->count - 1;
    if (course->until == UNTIL_TIME || course->every > 0 || last < 1)
        return INFINITY;
    const struct sample *latest = &series->samples[last];
    const double reference =
        scale_reference(course->reference, lattice_of(trajectory)->plan.colors);
    double end =
        time_of_goal(latest, sample_t2e(latest - 1), sample_t2e(latest), T2E_MARGIN * reference);
    if (course->until == UNTIL_W0)
        end = fmax(end, time_of_goal(latest, series_slope(series, last - 1),
                                     series_slope(series, last), SLOPE_MARGIN * reference));
    return 1.01 * end;
}

/* Between rows, only the samples that their slopes need are taken. */
static bool needs_sample(const struct trajectory *trajectory, int64_t since_row, double target)
{
    const struct course *course = trajectory->course;
    const double time = trajectory->flow->state.time;
    const double step =
        (course->step > 0 ? course->step
                          : 2 * adaptive_next_step(&trajectory->adaptive, trajectory->flow)) *
        (1 + SLACK);
    if (course->until != UNTIL_TIME || course->every == 0)
        return course->until != UNTIL_TIME || tables_wanted(trajectory->tables);
    return tables_wanted(trajectory->tables) &&
           (since_row <= SERIES_REACH || target - time <= SERIES_REACH * step ||
            trajectory->steps < SERIES_NODES || trajectory->end - time < SERIES_NODES * step);
}

static double fraction_done(const struct trajectory *trajectory)
{
    const struct course *course = trajectory->course;
    const struct series *series = &trajectory->series;
    const double of_time =
        (trajectory->flow->state.time - trajectory->start) / (trajectory->end - trajectory->start);
    if (course->until == UNTIL_TIME)
        return of_time;
    const double goal =
        T2E_MARGIN * scale_reference(course->reference, lattice_of(trajectory)->plan.colors);
    return fmax(of_time, sample_t2e(&series->samples[series->count - 1]) / goal);
}

/* Flows to the next row that --every asks for, or to the end. */
static bool run_to_row(struct trajectory *trajectory)
{
    const struct course *course = trajectory->course;
    struct flow *flow = trajectory->flow;
    const double origin = flow->state.time, target = next_row_time(trajectory);
    for (int64_t count = 1; flow->state.time < target; count++) {
        if (course->step > 0)
            take_fixed_step(trajectory, origin, count, target);
        else if (!adaptive_step(&trajectory->adaptive, flow,
                                fmin(target, expected_end(trajectory))))
            return false;
        trajectory->steps++;
        const bool is_row = course->every == 0 || flow->state.time == target;
        if (needs_sample(trajectory, count, target)
                ? !take_sample(trajectory, is_row) || !publish_sample(trajectory)
                : count % 8 == 0 && !lattice_wait(lattice_of(trajectory)))
            return false;
        progress_set(fraction_done(trajectory));
        if (is_row && scale_is_passed(trajectory))
            break;
    }
    return true;
}

bool trajectory_run(struct trajectory *trajectory)
{
    const struct flow *flow = trajectory->flow;
    bool running = trajectory->series.count == 0 || publish_sample(trajectory);
    progress_begin(trajectory->name);
    while (running && flow->state.time < trajectory->end && !scale_is_passed(trajectory))
        running = run_to_row(trajectory);
    running = running && lattice_wait(lattice_of(trajectory));
    progress_end();
    if (running && trajectory->course->until != UNTIL_TIME && !scale_is_passed(trajectory))
        note("%s: configuration %" PRId64 " stopped at t = %g, where the smoothing radius reaches "
             "the lattice's size, before %s was well passed",
             trajectory->name, trajectory->tables->means.cfg, flow->state.time,
             choice_name(UNTIL_NAMES, trajectory->course->until).text);
    return running;
}

bool trajectory_close(struct trajectory *trajectory, bool succeeded)
{
    /* A small step past the end pins the last slope. A very short flow needs several. */
    enum { FEWEST_NODES = 4 };
    struct flow *flow = trajectory->flow;
    const bool has_rows = trajectory->tables->means.output != NULL;
    const double step = 0.05 * stable_step(&fixed_scheme, &flow->state);
    for (bool more = has_rows && flow->state.time > 0; succeeded && more;
         more = trajectory->series.count < FEWEST_NODES) {
        flow_step(flow, step);
        flow->state.time += step;
        succeeded = take_sample(trajectory, false);
    }
    free(trajectory->slices);
    return succeeded && put_ready_rows(trajectory, true);
}
