#include "lib/cli/originals.h"

#include "lib/format/reader.h"

#include <stdlib.h>

static bool keeps_original(const char *step)
{
    return step_is_of(step, "qcd-heatbath") || step_is_of(step, "qcd-convert-format") ||
           step_is_of(step, "qcd-convert-prec") || step_is_of(step, "qcd-reunit");
}

/* An array has neither a history nor a label, so its first matrices must tell. */
static bool may_hold_links(struct reader *reader, const struct field *field)
{
    const struct storage unpacked = storage_of(field, SUM_NONE);
    struct chunk site = {.count = 1, .data = must(malloc(field_site_bytes(field)))};
    const bool may = !reader_claim(reader, &site) || !reader_load(reader, &site) ||
                     rows_are_unit(site.data, &unpacked, field->colors, 2 * GROUP_TOLERANCE);
    free(site.data);
    return may;
}

static bool is_original(struct reader *reader, const struct field *field, bool whole)
{
    if (reader->format->read == &npy_reader)
        return !whole || (field_has_four_matrices(field) && may_hold_links(reader, field));
    for (int i = 0; i < field->history.count; i++)
        if (!keeps_original(field->history.steps[i]))
            return false;
    return true;
}

static bool note_field(void *context, struct reader *reader, const struct field *field, bool whole)
{
    struct contents *contents = context;
    const struct history *history = &field->history;
    const bool own =
        history->count > 0 && step_is_of(history->steps[history->count - 1], tool_name);
    const bool original = is_original(reader, field, whole);
    contents->unknown = false;
    contents->links |= field_has_four_matrices(field);
    contents->own_step |= own;
    contents->own_original |= original && own;
    contents->other_original |= original && !own;
    return true;
}

struct contents contents_of(const char *path, struct read_options options)
{
    struct contents contents = {.unknown = may_hold_field(path)};
    if (contents.unknown && !read_headers(path, options, note_field, &contents))
        forget_failure();
    return contents;
}
