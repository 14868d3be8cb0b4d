#include "lib/flow/series.h"

#include <math.h>
#include <string.h>

double sample_t2e(const struct sample *sample)
{
    return sample->time * sample->time *
           (sample->values.bulk.energy_s + sample->values.bulk.energy_t);
}

void series_add(struct series *series, struct sample sample)
{
    if (series->count == SERIES_NODES)
        memmove(series->samples, series->samples + 1, (size_t)--series->count * sizeof sample);
    series->samples[series->count++] = sample;
}

double series_slope(const struct series *series, int index)
{
    /* Samples that nearly coincide, as after a very short last step, would amplify rounding. */
    const struct sample *samples = series->samples;
    const double t = samples[index].time;
    const double apart = 1e-3 * (samples[series->count - 1].time - samples[0].time);
    double times[SERIES_NODES] = {t}, values[SERIES_NODES] = {sample_t2e(&samples[index])};
    int nodes = 1;
    for (int i = 0; i < series->count; i++)
        if (fabs(samples[i].time - t) > apart && fabs(samples[i].time - times[nodes - 1]) > apart) {
            times[nodes] = samples[i].time;
            values[nodes++] = sample_t2e(&samples[i]);
        }

    double slope = 0; /* of Lagrange's polynomial, at its first node */
    for (int i = 1; i < nodes; i++) {
        double term = (values[i] - values[0]) / (times[i] - t);
        for (int j = 1; j < nodes; j++)
            term *= j == i ? 1 : (t - times[j]) / (times[i] - times[j]);
        slope += term;
    }
    return t * slope;
}

int series_take_row(struct series *series, bool ended)
{
    const int ready = ended ? series->count : series->count == SERIES_NODES ? SERIES_REACH + 1 : 0;
    for (int i = 0; i < ready; i++)
        if (series->samples[i].wanted) {
            series->samples[i].wanted = false;
            return i;
        }
    return -1;
}
