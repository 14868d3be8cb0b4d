/* The lattice and the flow that a table's "# field" line states, and that an ensemble shares. */
#ifndef LIB_SCALE_SETUP_H
#define LIB_SCALE_SETUP_H

#include "lib/base/text.h"

struct setup {
    int dims[4], colors;
    struct short_text action;
    double c1;
    bool open_boundary;
    int margin; /* slices left out at each open boundary */
};

/* From words such as "colors=3", of which unknown ones are passed over. Refuses anisotropy. */
MUST_CHECK bool setup_parse(struct setup *setup, char *const *words, int count);

/* What follows "key=" in one of those words. */
const char *setup_value(char *const *words, int count, const char *key, const char *otherwise);

/* The sites that the table's E and Q were taken over. */
double setup_volume(const struct setup *setup);

/* In words, for the caller to free. */
char *setup_description(const struct setup *setup);

bool setup_equal(const struct setup *a, const struct setup *b);

#endif
