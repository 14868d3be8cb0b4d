#include "lib/scale/gamma.h"

#include <math.h>

struct estimate unknown_estimate(void)
{
    return (struct estimate){NAN, NAN, NAN, NAN, NAN, NAN};
}

static double dot_product(const double *a, const double *b, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static double autocovariance(const struct chains *chains, const double *deviations, int64_t lag)
{
    const int64_t *slots = chains->slots;
    double sum = 0;
    size_t pairs = 0;
    for (size_t replica = 0; replica < chains->replicas; replica++) {
        const size_t start = chains->starts[replica], end = chains->starts[replica + 1];
        if (chains->missing == 0 && (size_t)lag < end - start) { /* no partner has to be sought */
            const size_t count = end - start - (size_t)lag;
            sum += dot_product(deviations + start, deviations + start + lag, count);
            pairs += count;
            continue;
        }
        for (size_t early = start, late = early; late < end;) {
            const int64_t distance = slots[late] - slots[early];
            if (distance == lag) {
                sum += deviations[early++] * deviations[late++];
                pairs++;
            } else if (distance < lag) {
                late++;
            } else {
                early++;
            }
        }
    }
    return pairs > 0 ? sum / (double)pairs : 0;
}

/* Beyond half of the longest replica there are too few pairs. */
static int64_t widest_window(const struct chains *chains)
{
    size_t longest = 0;
    for (size_t replica = 0; replica < chains->replicas; replica++) {
        const size_t length = chains->starts[replica + 1] - chains->starts[replica];
        longest = length > longest ? length : longest;
    }
    return (int64_t)longest / 2 - 1;
}

static bool window_suffices(double window, double tau_int, double count, double factor)
{
    if (tau_int <= 0.5)
        return true;
    const double tau = factor / log((2 * tau_int + 1) / (2 * tau_int - 1));
    return exp(-window / tau) < tau / sqrt(window * count);
}

struct estimate gamma_method(const struct chains *chains, double value, const double *deviations,
                             double factor)
{
    struct estimate estimate = unknown_estimate();
    estimate.value = value;
    if (chains->count < 2)
        return estimate;
    const double count = (double)chains->count, variance = autocovariance(chains, deviations, 0);
    const int64_t widest = variance > 0 ? widest_window(chains) : 0;
    double sum = 0.5, window = 0;
    for (int64_t lag = 1; lag <= widest; lag++) {
        sum += autocovariance(chains, deviations, lag) / variance;
        window = (double)lag;
        if (window_suffices(window, sum, count, factor))
            break;
    }
    sum = fmax(sum, 0.5);
    /* Subtracting the sample's own mean lowers every Gamma(k); these factors make up for it. */
    const double corrected = sum * (1 + (2 * window + 1) / count);
    estimate.window = window;
    estimate.tau_int = corrected / (1 + 1 / count);
    estimate.tau_int_error = 2 * sum * sqrt(fabs(window + 0.5 - sum) / count);
    estimate.error = sqrt(2 * corrected * variance / count);
    estimate.error_of_error = estimate.error * sqrt((window + 0.5) / count);
    return estimate;
}
