/* Writes every field again in another file format, and refuses to lose anything unasked. */
#ifndef LIB_JOBS_REFORMAT_H
#define LIB_JOBS_REFORMAT_H

#include "lib/stream/settings.h"

#define OUTPUT_FORMAT_NAMES "ildg|scidac|nersc|milc|openqcd|su2hmc"

struct reformat_request {
    int format; /* an index into those names */
    int rows;   /* 0 for the format's usual number */
    bool forced;
};

/* Options that the format cannot meet are a usage error. */
MUST_CHECK bool reformat_fields(const struct settings *settings,
                                const struct reformat_request *request);

#endif
