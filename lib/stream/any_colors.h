/* The operation link_stats for any number of colours, in plain loops on the host. */
#ifndef LIB_STREAM_ANY_COLORS_H
#define LIB_STREAM_ANY_COLORS_H

#include "kernels/ops/statistics.h"

void statistics_any_colors(const struct site_job *job, struct link_stats_args slices);

#endif
