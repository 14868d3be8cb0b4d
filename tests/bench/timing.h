/* What the benchmark programs share. */
#ifndef TESTS_BENCH_TIMING_H
#define TESTS_BENCH_TIMING_H

#include "lib/base/progress.h"
#include "lib/device/device.h"

#include <stdlib.h>

static inline int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double seconds_for(const struct backend *device, void (*work)(void *), void *context,
                                 int repeats)
{
    const double start = seconds_now();
    for (int i = 0; i < repeats; i++)
        work(context);
    if (!device_finish(device)) {
        report_failure();
        exit(STATUS_FAILED);
    }
    return (seconds_now() - start) / repeats;
}

/* The median of five batches of at least 20 ms each, after a warm-up. */
static inline double median_seconds(const struct backend *device, void (*work)(void *),
                                    void *context)
{
    seconds_for(device, work, context, 1);
    const int repeats = 1 + (int)(0.02 / seconds_for(device, work, context, 1));
    double batches[5];
    for (int i = 0; i < 5; i++)
        batches[i] = seconds_for(device, work, context, repeats);
    qsort(batches, 5, sizeof batches[0], by_size);
    return batches[2];
}

#endif
