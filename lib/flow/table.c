#include "lib/flow/table.h"

#include "lib/base/version.h"
#include "lib/format/metadata.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

bool tables_open(struct tables *tables, const char *const paths[TABLES], bool improved)
{
    static const char *const columns[TABLES] = {"cfg\tt\tplaq\tE_plaq\tE\tE_s\tE_t\tt2E\tW\tQ",
                                                "cfg\tt\tx0\tE_plaq\tE\tQ"};
    *tables = (struct tables){.improved = improved};
    for (int i = 0; i < TABLES; i++)
        if (paths[i] && !((tables->outputs[i] = output_open_text(paths[i])) &&
                          output_print(tables->outputs[i], "# %s%s\n# %s %s\n", columns[i],
                                       improved ? "\tQ_imp" : "", tool_name, QCD_TOOLS_VERSION)))
            return false;
    return true;
}

static int by_number(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Gives the current field this number, unless an earlier one has it. */
static bool take_number(struct tables *tables, int64_t number)
{
    if (tfind(&number, &tables->used, by_number))
        return false;
    must(tsearch(memcpy(must(malloc(sizeof number)), &number, sizeof number), &tables->used,
                 by_number));
    tables->cfg = number;
    return true;
}

/* Returns the field's own number if an earlier field has it, and otherwise -1. */
static int64_t number_field(struct tables *tables, const struct field *field, const char *input,
                            int64_t place)
{
    int64_t own = 0, named = 0;
    if (!metadata_number(field, &own))
        own = -1;
    if (own >= 0 && take_number(tables, own))
        return -1;
    if (number_in_name(input, &named) && take_number(tables, named))
        return own;
    tables->spare = place > tables->spare ? place : tables->spare;
    while (!take_number(tables, tables->spare))
        tables->spare++;
    return own;
}

bool tables_begin_field(struct tables *tables, const struct field *field, const char *input,
                        int64_t place, const char *parameters)
{
    const int64_t repeated = number_field(tables, field, input, place);
    char *name = escaped(input, ESCAPE_LINE), *safe = escaped(parameters, ESCAPE_LINE);
    if (repeated >= 0)
        append(&safe, " repeats=%" PRId64, repeated);
    bool written = true;
    for (int i = 0; written && i < TABLES; i++)
        written = !tables->outputs[i] ||
                  output_print(tables->outputs[i], "# input %s\n# field lattice=%s colors=%d %s\n",
                               name, lattice_name(field->dims).text, field->colors, safe);
    free(name);
    free(safe);
    return written;
}

/* The last value is the improved charge. */
static bool put_line(const struct tables *tables, struct output *output, const double *values,
                     size_t count)
{
    bool written = output_print(output, "%" PRId64, tables->cfg);
    for (size_t i = 0; written && i < count - !tables->improved; i++)
        written = output_print(output, "\t%s", exact_number(values[i]).text);
    return written && output_print(output, "\n");
}

bool tables_put_row(struct tables *tables, const struct sample *sample, double slope)
{
    struct output *output = tables->outputs[TABLE_MEANS];
    const struct slice_sums *bulk = &sample->values.bulk;
    const double values[] = {sample->time,           sample->values.plaquette,
                             bulk->plaquette_energy, bulk->energy_s + bulk->energy_t,
                             bulk->energy_s,         bulk->energy_t,
                             sample_t2e(sample),     slope,
                             bulk->charge,           bulk->improved_charge};
    return !output ||
           (put_line(tables, output, values, COUNT_OF(values)) && output_flush(output, FLUSH_ALL));
}

bool tables_put_slices(struct tables *tables, double time, const struct slice_sums *slices,
                       int count)
{
    struct output *output = tables->outputs[TABLE_SLICES];
    for (int t = 0; output && t < count; t++) {
        const struct slice_sums *sums = &slices[t];
        const double values[] = {time,
                                 t,
                                 sums->plaquette_energy,
                                 sums->energy_s + sums->energy_t,
                                 sums->charge,
                                 sums->improved_charge};
        if (!put_line(tables, output, values, COUNT_OF(values)) || !output_flush(output, FLUSH_ALL))
            return false;
    }
    return true;
}

#define INCOMPLETE "FAILED: this table is incomplete\n"

bool tables_close(struct tables *tables, bool succeeded, bool worth_keeping)
{
    for (int i = 0; i < TABLES; i++) {
        struct output *output = tables->outputs[i];
        succeeded = succeeded && (!output || output_print(output, "# end\n"));
        if (output && succeeded)
            succeeded = output_commit(output);
        else if (output && worth_keeping && tables->used)
            output_set_aside(output, INCOMPLETE);
        else if (output)
            output_abandon(output, INCOMPLETE);
    }
    tdestroy(tables->used, free);
    *tables = (struct tables){0};
    return succeeded;
}
