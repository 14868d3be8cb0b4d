/* The operations on streamed links for any number of colours, in plain loops on the host. */
#ifndef LIB_STREAM_ANY_COLORS_H
#define LIB_STREAM_ANY_COLORS_H

#include "kernels/ops/statistics.h"
#include "lib/device/device.h"

void statistics_any_colors(const struct site_job *job, struct link_stats_args slices);

/* Runs a job of distance, complete or row_error to its end: on the device if that has the kernels.
 * If not, links come in single or double precision, and are completed into doubles. */
MUST_CHECK bool run_on_any_links(const struct backend *device, const struct site_job *job);

#endif
