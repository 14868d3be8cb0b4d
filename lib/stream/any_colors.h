/* SITE_SURVEY for any number of colours, in plain loops on the host. */
#ifndef LIB_STREAM_ANY_COLORS_H
#define LIB_STREAM_ANY_COLORS_H

#include "kernels/site_job.h"

void statistics_any_colors(const struct site_job *job);

#endif
