/* The operations link_stats and distance for any number of colours, in plain loops on the host. */
#ifndef LIB_STREAM_ANY_COLORS_H
#define LIB_STREAM_ANY_COLORS_H

#include "kernels/ops/statistics.h"

void statistics_any_colors(const struct site_job *job, struct link_stats_args slices);

/* Of links in single or double precision, as they are stored. */
void distances_any_colors(const struct site_job *job);

#endif
