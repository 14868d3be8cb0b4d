/* Writes every field again in the precision of --to. */
#ifndef LIB_JOBS_CONVERT_H
#define LIB_JOBS_CONVERT_H

#include "lib/stream/settings.h"

MUST_CHECK bool convert_precision(const struct settings *settings);

#endif
