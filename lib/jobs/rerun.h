/* Whether a run of the heatbath is a repetition, as make would start it. */
#ifndef LIB_JOBS_RERUN_H
#define LIB_JOBS_RERUN_H

#include "lib/jobs/chain.h"
#include "lib/stream/settings.h"

/* Whether the chain will generate again every configuration that the file of -o holds. */
bool chain_repeats_output(const struct settings *settings, const struct chain *request);

#endif
