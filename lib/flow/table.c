#include "lib/flow/table.h"

#include "lib/base/version.h"
#include "lib/format/metadata.h"

#include <inttypes.h>
#include <stdlib.h>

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

static bool is_used(const struct tables *tables, int64_t number)
{
    for (size_t i = 0; i < tables->count; i++)
        if (tables->used[i] == number)
            return true;
    return false;
}

static int64_t unique_number(const struct tables *tables, const struct field *field,
                             const char *input, int64_t place)
{
    int64_t number = 0;
    if (metadata_number(field, &number) && !is_used(tables, number))
        return number;
    if (field->history.has_number && !is_used(tables, field->history.number))
        return field->history.number;
    if (number_in_name(input, &number) && !is_used(tables, number))
        return number;
    while (is_used(tables, place))
        place++;
    return place;
}

bool tables_begin_field(struct tables *tables, const struct field *field, const char *input,
                        int64_t place, const char *parameters)
{
    tables->cfg = unique_number(tables, field, input, place);
    tables->used = must(realloc(tables->used, (tables->count + 1) * sizeof *tables->used));
    tables->used[tables->count++] = tables->cfg;
    char *name = escaped(input, ESCAPE_LINE), *safe = escaped(parameters, ESCAPE_LINE);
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

bool tables_close(struct tables *tables, bool succeeded)
{
    for (int i = 0; i < TABLES; i++) {
        struct output *output = tables->outputs[i];
        succeeded = succeeded && (!output || output_print(output, "# end\n"));
        if (output && succeeded)
            succeeded = output_commit(output);
        else if (output)
            output_abandon(output, "FAILED: this table is incomplete\n");
    }
    free(tables->used);
    *tables = (struct tables){0};
    return succeeded;
}
