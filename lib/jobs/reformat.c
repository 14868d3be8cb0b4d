#include "lib/jobs/reformat.h"

#include "kernels/ops/convert.h"
#include "lib/stream/filter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { EITHER_PRECISION = -1 };
enum rows { ROWS_ALL, ROWS_EITHER, ROWS_ALL_BUT_LAST };

/* What each format can hold, in the order of OUTPUT_FORMAT_NAMES. */
static const struct target {
    const struct write_format *writer;
    int encoding;
    int colors; /* 0 for any */
    enum rows rows;
    bool only_links, keeps_metadata;
} targets[] = {{&scidac_writer, EITHER_PRECISION, 0, ROWS_EITHER, true, true},
               {&scidac_writer, EITHER_PRECISION, 0, ROWS_ALL, false, true},
               {&nersc_writer, EITHER_PRECISION, 0, ROWS_EITHER, true, true},
               {&milc_writer, ENCODING_SINGLE, 3, ROWS_ALL, true, false},
               {&openqcd_writer, ENCODING_DOUBLE, 3, ROWS_ALL, true, false},
               {&su2hmc_writer, ENCODING_DOUBLE, 2, ROWS_ALL_BUT_LAST, true, false}};

struct reformatting {
    const struct settings *settings;
    const struct reformat_request *request;
    const struct target *target;
    struct short_text name;
};

static bool loses_boundary(const struct reformatting *job, const struct field *field)
{
    return field->unsupported_boundary && !job->target->keeps_metadata && !job->request->forced;
}

static bool fail_boundary(const struct reformatting *job, const struct field *field)
{
    return fail("--format %s cannot say that the boundaries are %s; --force writes it all the same",
                job->name.text, field->unsupported_boundary);
}

static bool check_content(const struct reformatting *job, const struct field *field)
{
    const struct target *target = job->target;
    if (target->only_links && !field_has_four_matrices(field))
        return fail("--format %s is for gauge links, but this holds '%s'; use --format scidac",
                    job->name.text, field_kind(field).text);
    if (target->colors > 0 && field->colors != target->colors)
        return fail("--format %s is for SU(%d), but the field has %d colours", job->name.text,
                    target->colors, field->colors);
    if (field->history.flow.action[0] && !target->keeps_metadata)
        note("--format %s cannot say that the field is flowed to t = %g", job->name.text,
             field->history.flow.time);
    /* Zero links can say it, which the payload must show. */
    return !loses_boundary(job, field) ||
           strcmp(field->unsupported_boundary, BOUNDARY_OPEN_IN_TIME) == 0 ||
           fail_boundary(job, field);
}

/* No other program reads half precision, and only doubles hold its values exactly. */
static bool choose_precision(const struct reformatting *job, struct field *field)
{
    const int only = job->target->encoding;
    if (only == ENCODING_SINGLE && field->encoding != ENCODING_SINGLE)
        return fail("--format %s holds only single precision; give --to single to round to it",
                    job->name.text);
    if (field->encoding == ENCODING_HALF ||
        (only == ENCODING_DOUBLE && field->encoding == ENCODING_SINGLE))
        apply_precision(&(struct settings){.to = ENCODING_DOUBLE}, field);
    return true;
}

static bool choose_rows(const struct reformatting *job, const struct stream_field *current)
{
    const struct field *field = &current->field;
    const enum rows possible = job->target->rows;
    const int asked = job->request->rows;
    const bool all = field->colors == 2 ? asked >= 2 : asked == field->colors;
    const bool drops = asked > 0 ? !all : possible == ROWS_ALL_BUT_LAST;
    if (asked > 0 && (!field_has_four_matrices(field) || (drops && asked != field->colors - 1) ||
                      possible == (drops ? ROWS_ALL : ROWS_ALL_BUT_LAST)))
        return fail("--format %s cannot hold '%s' with --rows %d", job->name.text,
                    field_kind(field).text, asked);
    /* Asking for fewer rows accepts the rounding of single precision, which many doubles carry. */
    const bool exact = asked == 0 && current->in.reader->storage.encoding == ENCODING_DOUBLE;
    /* A stored plaquette would be that of the rows that are lost. */
    const bool forced = job->request->forced && !job->target->writer->needs_plaquette;
    current->out->drops_row = drops;
    current->out->row_tolerance = forced ? INFINITY : exact ? 1e-12 : 1e-5;
    return true;
}

static bool approve_as_links(void *context, const struct site_map *map)
{
    const struct reformatting *job = context;
    if (loses_boundary(job, map->field))
        return statistics_is_open(map->stats) || fail_boundary(job, map->field);
    return statistics_shows_links(map->stats) ||
           fail("--format %s is for gauge links, but these matrices are not unitary; use --format "
                "scidac, or --force",
                job->name.text);
}

static void record_step(const struct reformatting *job, struct field *field)
{
    history_add(&field->history, "--format %s", job->name.text);
    if (job->request->rows > 0)
        history_extend(&field->history, "--rows %d", job->request->rows);
    if (job->request->forced)
        history_extend(&field->history, "--force");
}

static bool reformat_field(void *context, struct stream_field *current)
{
    struct reformatting *job = context;
    struct field *field = &current->field;
    struct site_map map;
    record_step(job, field);
    if (!check_content(job, field) ||
        !filter_site_map(job->settings, current, convert_op(), &map) ||
        !choose_precision(job, field) || !choose_rows(job, current))
        return false;
    current->out->format = job->target->writer;
    const bool relabelled = job->target->only_links && !field->links;
    const bool rows_change = current->out->drops_row != current->in.reader->storage.lacks_row;
    /* Grid's SciDAC files state a plaquette of 0, which its ILDG reader would check. */
    if (field->change == CHANGED_NOTHING && (relabelled || rows_change))
        field->change = CHANGED_ROUNDING;
    if (current->out->drops_row && job->request->forced)
        field->change = CHANGED_VALUES;
    field->links = job->target->only_links;
    if ((!relabelled || job->request->forced) && !loses_boundary(job, field))
        return site_map_run(&map);

    struct statistics stats;
    map.stats = &stats;
    map.approve = approve_as_links;
    map.context = job;
    const bool written = statistics_open(&stats, field, map.device) && site_map_run(&map);
    statistics_close(&stats);
    return written;
}

bool reformat_fields(const struct settings *settings, const struct reformat_request *request)
{
    struct reformatting job = {settings, request, &targets[request->format],
                               choice_name(OUTPUT_FORMAT_NAMES, request->format)};
    const int only = job.target->encoding;
    if (settings->to == ENCODING_HALF ||
        (settings->to >= 0 && only != EITHER_PRECISION && settings->to != only))
        usage_error("--format %s cannot hold %s precision", job.name.text,
                    choice_name(PRECISION_NAMES, settings->to).text);
    if (job.target->colors == 3 && request->rows > 0 && request->rows != 3)
        usage_error("--format %s holds all 3 rows", job.name.text);
    return filter_run(&(struct filter){
        .settings = settings, .writes_fields = true, .context = &job, .process = reformat_field});
}
