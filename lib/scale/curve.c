#include "lib/scale/curve.h"

#include <math.h>

enum { MOST_NODES = 8 };

/* Rows whose times differ by more than this factor count as far apart. */
#define COARSE_RATIO 1.05

size_t curve_row_before(const struct configuration *configuration, double time)
{
    size_t low = 0, high = configuration->count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        if (configuration->points[middle].time <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The two rows around the time, and then neighbours on alternate sides. One that is close to the
 * last chosen, as after a very short step, would amplify errors, and is passed over. */
static int choose_rows(const struct configuration *configuration, size_t before, int wanted,
                       const struct point **chosen)
{
    const struct point *first = configuration->points, *last = first + configuration->count - 1;
    const struct point *edges[2] = {first + before, first + before + 1};
    const struct point *next[2] = {edges[0], edges[1]}, *ends[2] = {first, last};
    const double apart = 0.25 * (edges[1]->time - edges[0]->time);
    int count = 0;
    chosen[count++] = edges[0];
    chosen[count++] = edges[1];
    for (int side = 0; count < wanted && (next[0] != first || next[1] != last); side = !side)
        while (next[side] != ends[side]) {
            next[side] += side ? 1 : -1;
            if (fabs(next[side]->time - edges[side]->time) >= apart) {
                chosen[count++] = edges[side] = next[side];
                break;
            }
        }
    return count;
}

struct tangent {
    double value, slope;
};

/* Newton's divided differences. Where a row is given twice, the slope of t^2 E is used. */
static struct tangent polynomial(const struct point **nodes, int count, enum quantity quantity,
                                 double time)
{
    double differences[MOST_NODES] = {0};
    for (int i = 0; i < count; i++)
        differences[i] = nodes[i]->values[quantity];
    for (int order = 1; order < count; order++)
        for (int i = count - 1; i >= order; i--)
            differences[i] = nodes[i] == nodes[i - order]
                                 ? nodes[i]->values[QUANTITY_W] / nodes[i]->time
                                 : (differences[i] - differences[i - 1]) /
                                       (nodes[i]->time - nodes[i - order]->time);
    struct tangent sum = {0, 0};
    for (int i = count; i-- > 0;) {
        sum.slope = sum.slope * (time - nodes[i]->time) + sum.value;
        sum.value = sum.value * (time - nodes[i]->time) + differences[i];
    }
    return sum;
}

static struct tangent hermite(const struct configuration *configuration, size_t before, double time)
{
    const struct point *rows[MOST_NODES / 2], *nodes[MOST_NODES];
    const int row_count = choose_rows(configuration, before, MOST_NODES / 2, rows);
    int count = 0;
    for (int i = 0; i < row_count; i++) {
        nodes[count++] = rows[i];
        if (rows[i]->time > 0)
            nodes[count++] = rows[i];
    }
    return polynomial(nodes, count, QUANTITY_T2E, time);
}

double curve_value(const struct configuration *configuration, enum quantity quantity, double time)
{
    const size_t before = curve_row_before(configuration, time);
    const struct point *row = &configuration->points[before], *nodes[MOST_NODES];
    if (before + 1 == configuration->count || row->time == time)
        return row->values[quantity];
    if (quantity == QUANTITY_T2E)
        return hermite(configuration, before, time).value;
    if (quantity == QUANTITY_W && row[1].time > COARSE_RATIO * row->time)
        return time * hermite(configuration, before, time).slope;
    const int count = choose_rows(configuration, before, MOST_NODES, nodes);
    return polynomial(nodes, count, quantity, time).value;
}

void curve_means(const struct ensemble *ensemble, enum quantity quantity, const double *times,
                 size_t count, double *means, double *deviations)
{
    const size_t members = ensemble->count;
    for (size_t i = 0; i < members; i++)
        for (size_t k = 0; k < count; k++) {
            const double value = curve_value(&ensemble->members[i], quantity, times[k]);
            /* A running mean of equal values is exact, so that they get no error. */
            means[k] = i == 0 ? value : means[k] + (value - means[k]) / (double)(i + 1);
            if (deviations)
                deviations[k * members + i] = value;
        }
    for (size_t k = 0; deviations && k < count; k++)
        for (size_t i = 0; i < members; i++)
            deviations[k * members + i] -= means[k];
}

double curve_mean(const struct ensemble *ensemble, enum quantity quantity, double time,
                  double *deviations)
{
    double mean = 0;
    curve_means(ensemble, quantity, &time, 1, &mean, deviations);
    return mean;
}
