#include "lib/format/reader.h"

#include "lib/format/metadata.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct read_format *const formats[] = {&scidac_reader};

bool reader_open(struct reader *reader, const char *path, struct read_options options)
{
    *reader = (struct reader){.path = path, .options = options};
    return input_open(&reader->input, path);
}

bool reader_fail(const struct reader *reader)
{
    if (reader->fields_read > 0 && !last_failure().located)
        record_failure("field %" PRId64 ": %s", reader->fields_read, last_failure().text);
    return fail_in(reader->input.name);
}

static void close_format(struct reader *reader)
{
    if (reader->state)
        reader->format->close(reader);
    reader->state = NULL;
    reader->format = NULL;
}

static enum next recognise_format(struct reader *reader)
{
    size_t found = 0;
    if (!input_peek(&reader->input, 1, &found))
        return NEXT_FAILED;
    if (found == 0 && reader->fields_read > 0)
        return NEXT_END;
    for (size_t i = 0; found > 0 && i < COUNT_OF(formats); i++)
        if (formats[i]->recognise(reader)) {
            reader->format = formats[i];
            return NEXT_FOUND;
        }
    if (found == 0)
        record_failure("empty: expected a header of %d bytes, found 0", LIME_HEADER_BYTES);
    else
        record_failure("not a lattice field, or damaged: no known header at byte %" PRId64,
                       reader->input.offset);
    return NEXT_FAILED;
}

/* The number goes into the history, since the name will not survive a pipe. */
static void number_from_name(const struct reader *reader, struct field *field)
{
    int64_t number = 0;
    if (field_has_four_matrices(field) && !field->history.has_number &&
        !metadata_number(field, &number) && number_in_name(reader->path, &number)) {
        field->history.has_number = true;
        field->history.number = number;
    }
}

static void forget_field(struct reader *reader)
{
    while (reader->record_count > 0)
        free(reader->record_types[--reader->record_count]);
    free(reader->record_types);
    reader->record_types = NULL;
    records_free(&reader->trailer);
    reader->check = CHECK_SKIPPED;
    reader->fields_read += reader->finished;
    reader->finished = false;
}

enum next reader_next(struct reader *reader, struct field *field)
{
    *field = (struct field){0};
    forget_field(reader);

    enum next next = reader->format ? reader->format->next(reader, field) : NEXT_END;
    if (next == NEXT_END) {
        close_format(reader);
        next = recognise_format(reader);
        if (next == NEXT_FOUND)
            next = reader->format->next(reader, field);
    }
    if (next == NEXT_FOUND)
        number_from_name(reader, field);
    if (next == NEXT_FAILED)
        reader_fail(reader);
    return next;
}

bool reader_claim(struct reader *reader, struct run *run)
{
    return reader->format->claim(reader, run) || reader_fail(reader);
}

bool reader_load(struct reader *reader, struct run *run)
{
    return reader->format->load(reader, run) || reader_fail(reader);
}

bool reader_verify(struct reader *reader, struct field *field)
{
    return reader->format->verify(reader, field) || reader_fail(reader);
}

bool reader_finish(struct reader *reader, struct field *field)
{
    reader->finished = reader->finished || reader->format->finish(reader, field);
    return reader->finished || reader_fail(reader);
}

void reader_close(struct reader *reader)
{
    close_format(reader);
    forget_field(reader);
    input_close(&reader->input);
}
