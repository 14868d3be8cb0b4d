/* The parameters of a heatbath's Markov chain: their defaults, and their record in a history. */
#ifndef LIB_JOBS_CHAIN_H
#define LIB_JOBS_CHAIN_H

#include "lib/format/field.h"

#define START_NAMES "cold|hot"
enum start { START_COLD, START_HOT, START_FILE };

/* An update is one sweep of the heatbath and `overrelax` of overrelaxation. Until the chain is
 * completed, what the user left open is negative, or 0 for the extents and colours. */
struct chain {
    bool has_seed;
    uint64_t seed;
    double beta;
    int dims[4], colors;
    enum start start;
    const char *start_file;
    int thermalise, separation, overrelax;
    int count;
    int updates;            /* before its start */
    struct history earlier; /* of the field that it starts from, unless it is that field's chain */
};

/* Takes what is still open from the field that the chain is to go on from. */
MUST_CHECK bool chain_continue(struct chain *chain, const struct field *field);

/* Fills in the defaults, and checks the whole. */
MUST_CHECK bool chain_complete(struct chain *chain);

/* The updates before configuration `index`, which are also its number. */
static inline int chain_number(const struct chain *chain, int index)
{
    return chain->updates + chain->thermalise + index * chain->separation;
}

struct history chain_history(const struct chain *chain, int number);

#endif
