#include "lib/report/info.h"

#include "lib/format/metadata.h"
#include "lib/report/facts.h"
#include "lib/stream/filter.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct info {
    const struct settings *settings;
    const struct info_request *request;
    struct output *output;
    int reports;
    bool failure_is_listed, output_failed;
    struct failure output_failure;
};

static const char *const check_names[] = {"not checked", "absent", "good", "bad"};

static bool has_cksum(const struct reader *reader)
{
    return reader->has_cksum && reader->check != CHECK_SKIPPED;
}

static void add_description(struct facts *facts, const struct passage *passage)
{
    const struct field *field = &passage->field;
    facts_add_text(facts, "file", passage->name);
    facts_add_integer(facts, "index", passage->source.reader->fields_read);
    facts_add_text(facts, "format", field->format);
    facts_add_text(facts, "kind", field_kind(field).text);
    facts_add_lattice(facts, "lattice", field->dims);
    facts_add_text(facts, "precision", field_precision(field).text);
    if (field->item == ITEM_MATRIX || field->item == ITEM_FERMION)
        facts_add_integer(facts, "colors", field->colors);
    if (field->item == ITEM_FERMION)
        facts_add_integer(facts, "spins", field->spins);
    const struct reader *reader = passage->source.reader;
    if (reader->storage.lacks_row)
        facts_add_integer(facts, "rows", field->colors - 1);
    if (field->unsupported_boundary)
        facts_add_text(facts, "stated_boundary", field->unsupported_boundary);
    facts_add_text(facts, "checksum", check_names[reader->check]);
    if (has_cksum(reader))
        facts_add_integer(facts, "crcCheckSum", reader->cksum);
}

static void add_survey(struct facts *facts, const struct survey *survey)
{
    if (survey->slice_sites > 0) {
        facts_add_real(facts, "plaquette", survey_plaquette(survey));
        facts_add_real(facts, "avePlaquette", survey_physical_plaquette(survey));
        facts_add_real(facts, "link_trace", survey_link_trace(survey));
        facts_add_real(facts, "unitarity", survey->totals[SURVEY_UNITARITY]);
        facts_add_real(facts, "group_distance", survey->totals[SURVEY_DISTANCE]);
    }
    if (survey->slice_sites > 0 && survey_is_open(survey))
        facts_add_text(facts, "boundary", "open");
    facts_add_real(facts, "norm2", survey->totals[SURVEY_NORM]);
}

static void add_provenance(struct facts *facts, const struct passage *passage)
{
    const struct field *field = &passage->field;
    const struct history *history = &field->history;
    int64_t number = history->number;
    if (metadata_number(field, &number) || history->has_number)
        facts_add_integer(facts, "cfg", number);
    if (field->lfn)
        facts_add_text(facts, "lfn", field->lfn);
    if (history->flow.action[0]) {
        facts_add_text(facts, "flow_action", history->flow.action);
        facts_add_real(facts, "flow_time", history->flow.time);
    }
    const struct reader *reader = passage->source.reader;
    facts_add_list(facts, "records", reader->record_types, reader->record_count);
    facts_add_list(facts, "history", history->steps, history->count);
}

static void print_report(struct info *info, char *report)
{
    const bool spaced = info->reports++ > 0 && !info->request->json && !info->request->brief;
    if (!info->output_failed && !(output_print(info->output, "%s%s", spaced ? "\n" : "", report) &&
                                  output_flush(info->output, FLUSH_ALL))) {
        info->output_failed = true;
        info->output_failure = last_failure();
    }
    free(report);
}

static char *brief_report(const struct passage *passage, const struct survey *survey)
{
    const struct field *field = &passage->field;
    char *name = escaped(passage->name, ESCAPE_LINE);
    char *line = formatted("%s\t%s\t%s\t%s\t%s\tchecksum %s", name, field->format,
                           field_kind(field).text, lattice_name(field->dims).text,
                           field_precision(field).text, check_names[passage->source.reader->check]);
    free(name);
    if (survey && survey->slice_sites > 0)
        append(&line, "\tplaquette %.12f", survey_physical_plaquette(survey));
    else if (survey)
        append(&line, "\tnorm2 %.12g", survey->totals[SURVEY_NORM]);
    if (has_cksum(passage->source.reader))
        append(&line, "\tcrcCheckSum %" PRIu32, passage->source.reader->cksum);
    append(&line, "\n");
    return line;
}

static char *full_report(const struct info *info, const struct passage *passage,
                         const struct survey *survey, bool sound)
{
    struct facts facts = {.json = info->request->json};
    add_description(&facts, passage);
    if (survey)
        add_survey(&facts, survey);
    add_provenance(&facts, passage);
    if (!sound)
        facts_add_text(&facts, "error", last_failure().text);
    return facts_finish(&facts);
}

static bool survey_field(const struct info *info, struct passage *passage, struct survey *survey)
{
    struct pump pump;
    if (!filter_pump(info->settings, passage, SITE_CONVERT, &pump))
        return false;
    pump.copies = true;
    pump.survey = survey;
    const bool read = survey_open(survey, &passage->field, pump.device) && pump_run(&pump);
    survey_close(survey);
    /* SciDAC has no label for links: they show by being unitary. */
    passage->field.links |= survey_shows_links(survey);
    return read && (isfinite(survey->totals[SURVEY_NORM]) ||
                    fail("the field holds a NaN, an infinity or a huge value"));
}

static bool report_field(void *context, struct passage *passage)
{
    struct info *info = context;
    struct reader *reader = passage->source.reader;
    struct survey survey = {0};
    const bool header_only = info->request->header_only;
    bool sound = header_only || survey_field(info, passage, &survey);
    /* Values from a file that may be in another format would be a guess. */
    if (!sound && (reader->check == CHECK_SKIPPED || reader->check_identifies))
        return false;
    passage->only_this_failed = !sound;
    sound = sound ? reader_finish(reader, &passage->field) : reader_fail(reader);
    const struct survey *surveyed = header_only ? NULL : &survey;
    print_report(info, info->request->brief && !info->request->json
                           ? brief_report(passage, surveyed)
                           : full_report(info, passage, surveyed, sound));
    info->failure_is_listed = !sound;
    return sound;
}

/* A script that reads the JSON should see every input there. */
static void report_bad_input(void *context, const char *name)
{
    struct info *info = context;
    if (info->request->json && !info->failure_is_listed) {
        struct facts facts = {.json = true};
        facts_add_text(&facts, "file", name);
        facts_add_text(&facts, "error", last_failure().text);
        print_report(info, facts_finish(&facts));
    }
    info->failure_is_listed = false;
}

bool info_run(const struct settings *settings, const struct info_request *request)
{
    struct settings with_cksum = *settings;
    with_cksum.read.wants_cksum = true;
    struct info info = {.settings = settings, .request = request, .output = output_open(NULL)};
    if (!info.output)
        return false;
    const struct filter filter = {.settings = &with_cksum,
                                  .keeps_going = true,
                                  .context = &info,
                                  .process = report_field,
                                  .on_failure = report_bad_input};
    const bool sound = filter_run(&filter);
    if (!info.output_failed)
        return output_commit(info.output) && sound;
    output_abandon(info.output, NULL);
    return fail_with(&info.output_failure);
}
