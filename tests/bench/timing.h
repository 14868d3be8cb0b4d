/* What the benchmark programs share. */
#ifndef TESTS_BENCH_TIMING_H
#define TESTS_BENCH_TIMING_H

#include "lib/base/progress.h"
#include "lib/cli/options.h"
#include "lib/device/device.h"

#include <stdlib.h>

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

/* The mean over BENCH_SECONDS, by default 4, after a quarter as long to warm up: a GPU lowers its
 * clock only after a while. */
static inline double sustained_seconds(const struct backend *device, void (*work)(void *),
                                       void *context)
{
    double duration = 4;
    if (getenv("BENCH_SECONDS") && !parse_real(getenv("BENCH_SECONDS"), &duration))
        usage_error("BENCH_SECONDS is not a number");
    seconds_for(device, work, context, 1);
    const int repeats = 1 + (int)(duration / seconds_for(device, work, context, 1));
    seconds_for(device, work, context, 1 + repeats / 4);
    return seconds_for(device, work, context, repeats);
}

#endif
