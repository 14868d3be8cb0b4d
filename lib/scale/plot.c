#include "lib/scale/plot.h"

#include "lib/scale/chart.h"
#include "lib/scale/curve.h"
#include "lib/scale/notation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Places in the picture. */
enum { WIDTH = 1000, LEFT = 65, RIGHT = 975, GAP = 70, LINE_HEIGHT = 18 };
enum { FLOW_TOP = 80, FLOW_BOTTOM = 370, CHARGE_TOP = 460, CHARGE_BOTTOM = 690 };
enum { HISTORY_RIGHT = 710, WARNINGS_TOP = 760, WARNING_COLUMNS = 120 };

enum { CURVE_POINTS = 41, MOST_BINS = 64, MOST_DOTS = 200 };

/* Told apart with any kind of colour vision. */
#define BLUE "\"#0072b2\""
#define RED "\"#c44e00\""
static const char *const replica_colors[] = {BLUE, "\"#e69f00\"", "\"#009e73\"", "\"#cc79a7\""};

/* The band runs along its upper edge and back along its lower one. */
struct mean_curve {
    struct pair mean[CURVE_POINTS], band[2 * CURVE_POINTS];
    double lowest, highest;
};

static struct mean_curve mean_curve_of(const struct analysis *analysis, enum quantity quantity,
                                       double start, double end)
{
    struct mean_curve curve = {.highest = analysis->reference};
    const size_t members = analysis->ensemble->count;
    double times[CURVE_POINTS], means[CURVE_POINTS];
    double *deviations = must(calloc(CURVE_POINTS * members, sizeof *deviations));
    for (int i = 0; i < CURVE_POINTS; i++) /* closer at early times, where the curves bend most */
        times[i] = start + (end - start) * pow(i / (CURVE_POINTS - 1.0), 1.5);
    curve_means(analysis->ensemble, quantity, times, CURVE_POINTS, means, deviations);
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        const double time = times[i], mean = means[i];
        const struct estimate estimate = gamma_method(
            &analysis->chains, mean, deviations + i * members, analysis->window_factor);
        const double error = fmax(estimate.error, 0);
        curve.mean[i] = (struct pair){time, mean};
        curve.band[i] = (struct pair){time, mean + error};
        curve.band[2 * CURVE_POINTS - 1 - i] = (struct pair){time, mean - error};
        curve.lowest = fmin(curve.lowest, mean - error);
        curve.highest = fmax(curve.highest, mean + error);
    }
    free(deviations);
    return curve;
}

static void draw_crossing(const struct chart *chart, const struct analysis *analysis,
                          enum quantity quantity)
{
    const bool is_t0 = quantity == QUANTITY_T2E;
    const struct estimate *scale = &analysis->results[is_t0 ? RESULT_T0 : RESULT_W0];
    const double reference = analysis->reference;
    chart_line(chart, (struct pair[]){{chart->x.low, reference}, {chart->x.high, reference}}, 2,
               "stroke=\"#555\" stroke-dasharray=\"5 4\"");
    char *label = isnan(scale->value) ? copy_of("w₀ is not reached")
                                      : formatted("%s = %s", is_t0 ? "t₀/a²" : "w₀/a",
                                                  with_error(scale->value, scale->error).text);
    svg_text(chart->svg, chart->x.to, chart->y.to - 10,
             "text-anchor=\"end\" font-size=\"14\" fill=" RED, label);
    free(label);
    if (isnan(scale->value))
        return;
    const double time = is_t0 ? scale->value : scale->value * scale->value;
    const double error = fmax(is_t0 ? scale->error : 2 * scale->value * scale->error, 0);
    chart_box(chart, (struct pair){time - error, chart->y.low},
              (struct pair){time + error, reference}, "fill-opacity=\"0.2\" fill=" RED);
    chart_line(chart, (struct pair[]){{time, chart->y.low}, {time, reference}}, 2, "stroke=" RED);
    chart_dot(chart, (struct pair){time, reference}, 3.5, "fill=" RED);
    svg_text(chart->svg, axis_place(&chart->x, time + error) + 5, chart->y.from - 8, "fill=" RED,
             is_t0 ? "t₀" : "w₀²");
}

static void draw_flow(FILE *svg, const struct analysis *analysis, enum quantity quantity)
{
    const double start = flow_start(last_to_start(analysis->ensemble));
    const double latest_root =
        fmax(analysis->results[RESULT_T0].value, pow(analysis->results[RESULT_W0].value, 2));
    /* A very long flow would squeeze the crossings into a corner. */
    const double end = fmin(flow_end(first_to_end(analysis->ensemble)), 3 * latest_root);
    const struct mean_curve curve = mean_curve_of(analysis, quantity, start, end);
    const double width = (RIGHT - LEFT - GAP) / 2.0;
    const double left = quantity == QUANTITY_T2E ? LEFT : RIGHT - width;
    const struct chart chart = {svg,
                                {start, end, left, left + width, false, "flow time t/a²"},
                                {1.08 * curve.lowest, 1.08 * curve.highest, FLOW_BOTTOM, FLOW_TOP,
                                 false, quantity == QUANTITY_T2E ? "t²⟨E⟩" : "W = t d(t²⟨E⟩)/dt"}};
    chart_frame(&chart);
    chart_line(&chart, curve.band, COUNT_OF(curve.band), "fill-opacity=\"0.25\" fill=" BLUE);
    chart_line(&chart, curve.mean, CURVE_POINTS, "fill=\"none\" stroke-width=\"1.5\" stroke=" BLUE);
    draw_crossing(&chart, analysis, quantity);
}

/* Symmetric about zero, as the distribution should be. */
static struct axis charge_axis(const struct analysis *analysis, const char *title)
{
    double largest = 1;
    for (size_t i = 0; i < analysis->ensemble->count; i++)
        largest = fmax(largest, fabs(analysis->charges[i]));
    const double edge = 1.05 * largest + 0.4;
    return (struct axis){-edge, edge, CHARGE_BOTTOM, CHARGE_TOP, true, title};
}

/* Replicas follow one another, each in its colour. */
static void draw_history(FILE *svg, const struct analysis *analysis, const char *charge)
{
    const struct chains *chains = &analysis->chains;
    const bool single = chains->replicas == 1;
    struct pair *points = must(calloc(chains->count, sizeof *points));
    for (size_t i = 0; i < chains->count; i++)
        points[i] =
            (struct pair){single ? (double)analysis->ensemble->members[i].number : (double)i,
                          analysis->charges[i]};
    const double first = points[0].x, last = points[chains->count - 1].x;
    const double pad = fmax(0.015 * (last - first), 0.5);
    char *title = formatted("History of %s at t/a² = %.4g", charge, analysis->charge_time);
    const struct chart chart = {svg,
                                {first - pad, last + pad, LEFT, HISTORY_RIGHT, true,
                                 single ? "configuration" : "configurations, replica by replica"},
                                charge_axis(analysis, title)};
    chart_frame(&chart);
    for (size_t replica = 0; replica < chains->replicas; replica++) {
        const size_t start = chains->starts[replica], end = chains->starts[replica + 1];
        const char *color = replica_colors[replica % COUNT_OF(replica_colors)];
        char *line = formatted("fill=\"none\" stroke-width=\"0.8\" stroke=%s", color);
        char *dot = formatted("fill=%s", color);
        chart_line(&chart, points + start, end - start, line);
        for (size_t i = start; chains->count <= MOST_DOTS && i < end; i++)
            chart_dot(&chart, points[i], 2.2, dot);
        free(line), free(dot);
    }
    free(title), free(points);
}

/* It lies on its side, to share the history's axis. */
static void draw_histogram(FILE *svg, const struct analysis *analysis)
{
    const size_t count = analysis->ensemble->count;
    const struct axis charges = charge_axis(analysis, "Histogram");
    /* Whole numbers are the centres of bins: of every third, if there is enough to fill them. */
    const bool fine = count >= 100 && 6 * charges.high < MOST_BINS;
    const double width = fine ? 1.0 / 3 : ceil(2 * charges.high / MOST_BINS);
    const int middle = MOST_BINS / 2;
    double filled[MOST_BINS + 1] = {0}, fullest = 0;
    for (size_t i = 0; i < count; i++)
        fullest = fmax(fullest, ++filled[middle + lround(analysis->charges[i] / width)]);
    const struct chart chart = {
        svg, {0, 1.08 * fullest, HISTORY_RIGHT + GAP, RIGHT, true, "configurations"}, charges};
    chart_frame(&chart);
    for (int bin = 0; bin <= MOST_BINS; bin++)
        if (filled[bin] > 0)
            chart_box(&chart, (struct pair){0, (bin - middle - 0.45) * width},
                      (struct pair){filled[bin], (bin - middle + 0.45) * width}, "fill=" BLUE);
}

static void draw_susceptibility(FILE *svg, const struct analysis *analysis)
{
    const struct estimate *mean = &analysis->results[RESULT_Q];
    const struct estimate *chi = &analysis->results[RESULT_T0SQ_CHI];
    char *label = formatted("⟨Q⟩ = %s,  t₀²χ = %s", with_error(mean->value, mean->error).text,
                            with_error(chi->value, chi->error).text);
    svg_text(svg, HISTORY_RIGHT, CHARGE_TOP - 10, "text-anchor=\"end\" font-size=\"14\"", label);
    free(label);
}

/* Breaks them into lines at spaces, and counts those. With no `svg` it only counts. */
static int draw_warnings(FILE *svg, const struct analysis *analysis)
{
    int lines = 0;
    for (int i = 0; i < analysis->warning_count; i++)
        for (const char *rest = analysis->warnings[i]; *rest; lines++) {
            const char *space =
                strlen(rest) > WARNING_COLUMNS ? memrchr(rest, ' ', WARNING_COLUMNS) : NULL;
            const size_t length = space ? (size_t)(space - rest) : strlen(rest);
            const bool continues = rest != analysis->warnings[i];
            char *line = formatted("%s%.*s", continues ? "" : "Warning: ", (int)length, rest);
            if (svg)
                svg_text(svg, LEFT + (continues ? 20 : 0), WARNINGS_TOP + lines * LINE_HEIGHT,
                         "fill=" RED, line);
            free(line);
            rest += length + (space != NULL);
        }
    return lines;
}

char *plot_of(const struct analysis *analysis, struct observable_names names)
{
    const size_t count = analysis->ensemble->count;
    char *title = setup_description(&analysis->ensemble->setup), *text = NULL;
    append(&title, ", %s energy", names.energy);
    append(&title, ", %zu configuration%s", count, count == 1 ? "" : "s");
    if (analysis->chains.replicas > 1)
        append(&title, " in %zu replicas", analysis->chains.replicas);
    size_t bytes = 0;
    FILE *svg = must(open_memstream(&text, &bytes));
    svg_begin(svg, WIDTH, WARNINGS_TOP + draw_warnings(NULL, analysis) * LINE_HEIGHT, title);
    svg_text(svg, WIDTH / 2.0, 32, "text-anchor=\"middle\" font-size=\"16\"", title);
    draw_flow(svg, analysis, QUANTITY_T2E);
    draw_flow(svg, analysis, QUANTITY_W);
    draw_history(svg, analysis, names.charge);
    draw_susceptibility(svg, analysis);
    draw_histogram(svg, analysis);
    draw_warnings(svg, analysis);
    svg_end(svg);
    free(title);
    return must(fclose(svg) == 0 ? text : NULL);
}
