/* The tables of qcd-wflow: one of whole-lattice values, and one of sums over time slices.
 * qcd-files(5) has their layout. A table that was not asked for has no output. */
#ifndef LIB_FLOW_TABLE_H
#define LIB_FLOW_TABLE_H

#include "lib/flow/series.h"

enum { TABLE_MEANS, TABLE_SLICES, TABLES };

struct tables {
    struct output *outputs[TABLES];
    bool improved;
    int64_t cfg;   /* of the current field */
    void *used;    /* a search tree of every field's so far */
    int64_t spare; /* the latest that was made up */
};

/* Close them even if this fails. */
MUST_CHECK bool tables_open(struct tables *tables, const char *const paths[TABLES], bool improved);

static inline bool tables_wanted(const struct tables *tables)
{
    return tables->outputs[TABLE_MEANS] || tables->outputs[TABLE_SLICES];
}

/* Gives the field its number, and writes the comments that come before its rows. */
MUST_CHECK bool tables_begin_field(struct tables *tables, const struct field *field,
                                   const char *input, int64_t place, const char *parameters);

MUST_CHECK bool tables_put_row(struct tables *tables, const struct sample *sample, double slope);
MUST_CHECK bool tables_put_slices(struct tables *tables, double time,
                                  const struct slice_sums *slices, int count);

/* After a failure the table ends with a line that is not numeric, and no file has its name. */
bool tables_close(struct tables *tables, bool succeeded, bool worth_keeping);

#endif
