#include "lib/scale/curve.h"

#include <math.h>

enum { HERMITE_ROWS = 4, LAGRANGE_ROWS = 8, MOST_NODES = 8 };

/* The last row at or before `time`. */
static size_t row_before(const struct configuration *configuration, double time)
{
    size_t low = 0, high = configuration->count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(configuration->points[middle].time <= time ? &low : &high) = middle;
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

/* Newton's divided differences. Where a row comes twice in a row, the slope of t^2 E is used. */
static double polynomial(const struct point **nodes, int count, enum quantity quantity, double time)
{
    double differences[MOST_NODES];
    for (int i = 0; i < count; i++)
        differences[i] = nodes[i]->values[quantity];
    for (int order = 1; order < count; order++)
        for (int i = count - 1; i >= order; i--)
            differences[i] = nodes[i] == nodes[i - order]
                                 ? nodes[i]->values[QUANTITY_W] / nodes[i]->time
                                 : (differences[i] - differences[i - 1]) /
                                       (nodes[i]->time - nodes[i - order]->time);
    double value = 0;
    for (int i = count - 1; i >= 0; i--)
        value = value * (time - nodes[i]->time) + differences[i];
    return value;
}

double curve_value(const struct configuration *configuration, enum quantity quantity, double time)
{
    const size_t before = row_before(configuration, time);
    if (before + 1 == configuration->count || configuration->points[before].time == time)
        return configuration->points[before].values[quantity];
    const bool has_slopes = quantity == QUANTITY_T2E;
    const struct point *rows[LAGRANGE_ROWS], *nodes[MOST_NODES];
    const int row_count =
        choose_rows(configuration, before, has_slopes ? HERMITE_ROWS : LAGRANGE_ROWS, rows);
    int count = 0;
    for (int i = 0; i < row_count; i++) {
        nodes[count++] = rows[i];
        if (has_slopes && rows[i]->time > 0)
            nodes[count++] = rows[i];
    }
    return polynomial(nodes, count, quantity, time);
}

double curve_mean(const struct ensemble *ensemble, enum quantity quantity, double time,
                  double *deviations)
{
    /* Measured from the first member, equal values have deviations of exactly zero. */
    const double origin = curve_value(ensemble->members, quantity, time);
    double sum = 0;
    for (size_t i = 0; i < ensemble->count; i++) {
        const double offset = curve_value(&ensemble->members[i], quantity, time) - origin;
        sum += offset;
        if (deviations)
            deviations[i] = offset;
    }
    const double shift = sum / (double)ensemble->count;
    for (size_t i = 0; deviations && i < ensemble->count; i++)
        deviations[i] -= shift;
    return origin + shift;
}
