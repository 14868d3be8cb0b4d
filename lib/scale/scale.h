/* qcd-scale from its inputs to its outputs. */
#ifndef LIB_SCALE_SCALE_H
#define LIB_SCALE_SCALE_H

#include "lib/scale/analysis.h"
#include "lib/scale/arrange.h"
#include "lib/stream/settings.h"

struct scale_request {
    struct arrangement arrangement;
    struct analysis_request analysis;
    bool improved, json;
    const char *plot;   /* or NULL */
    const char *ms_dat; /* if not NULL, the export takes the place of the analysis */
};

MUST_CHECK bool scale_run(const struct settings *settings, const struct scale_request *request);

#endif
