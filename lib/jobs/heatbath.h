/* A Markov chain of quenched configurations of the Wilson action. */
#ifndef LIB_JOBS_HEATBATH_H
#define LIB_JOBS_HEATBATH_H

#include "lib/stream/settings.h"

#define START_NAMES "cold|hot"
enum start { START_COLD, START_HOT };

/* An update is one sweep of the heatbath and `overrelax` of overrelaxation. */
struct chain {
    uint64_t seed;
    double beta;
    int dims[4], colors;
    enum start start;
    int thermalise, separation, overrelax; /* -1 for one that suits beta */
    int count;
};

void chain_fill_defaults(struct chain *chain);

MUST_CHECK bool heatbath_run(const struct settings *settings, const struct chain *chain);

#endif
