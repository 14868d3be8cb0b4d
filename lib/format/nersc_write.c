/* Writes the NERSC archive format, big-endian. */
#include "lib/format/metadata.h"
#include "lib/format/nersc_header.h"
#include "lib/format/raw.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void put_lasting_lines(FILE *text, const struct field *field)
{
    static const char *const defaults[][2] = {
        {"BOUNDARY_1", "PERIODIC"}, {"BOUNDARY_2", "PERIODIC"}, {"BOUNDARY_3", "PERIODIC"},
        {"BOUNDARY_4", "PERIODIC"}, {"ENSEMBLE_ID", "unknown"}, {"ENSEMBLE_LABEL", "unknown"},
        {"CREATOR", "qcd-tools"}};
    const struct record *record = records_find(&field->records, RECORD_NERSC);
    char *lines = nersc_lasting_lines(record ? record->data : ""), *rest = NULL;
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        char *value = nersc_value(lines, defaults[i][0]);
        if (!value)
            fprintf(text, "%s = %s\n", defaults[i][0], defaults[i][1]);
        free(value);
    }
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        for (char *tab = line; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        char *safe = escaped(line, ESCAPE_LINE);
        if (!strstr(safe, "END_HEADER"))
            fprintf(text, "%s\n", safe);
        free(safe);
    }
    free(lines);
}

/* Other readers have short buffers, and may stop at END_HEADER anywhere in a line. */
static void put_history(FILE *text, const struct history *history)
{
    enum { LONGEST_PIECE = 200 };
    char *xml = history_xml(history);
    for (const char *at = xml; *at; at += *at == '\n') {
        size_t length = 0;
        do
            length++;
        while (length < LONGEST_PIECE && at[length] && at[length] != '\n' &&
               strncmp(at + length, "_HEADER", strlen("_HEADER")) != 0);
        fprintf(text, NERSC_HISTORY_KEY " = \"%.*s\"\n", (int)length, at);
        at += length;
    }
    free(xml);
}

/* The sum and the means have fixed widths, so the length is known before they are. */
static char *header_text(const struct writer *writer)
{
    const struct field *field = writer->field;
    char *header = NULL;
    size_t length = 0;
    FILE *text = must(open_memstream(&header, &length));
    fprintf(text, "BEGIN_HEADER\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU%d_GAUGE", field->colors);
    if (!writer->storage.lacks_row)
        fprintf(text, "_%dx%d", field->colors, field->colors);
    fputs("\nSTORAGE_FORMAT = 1.0\n", text);
    for (int d = 0; d < 4; d++)
        fprintf(text, "DIMENSION_%d = %d\n", d + 1, field->dims[d]);
    int64_t number = 0;
    if (!metadata_number(field, &number))
        number = field->history.has_number ? field->history.number : 0;
    fprintf(text,
            "CHECKSUM = %08x\nLINK_TRACE = %22.15g\nPLAQUETTE = %22.15g\n"
            "FLOATING_POINT = IEEE%dBIG\nSEQUENCE_NUMBER = %" PRId64 "\n",
            writer->storage.sum.a, writer->measured.link_trace, writer->measured.plaquette,
            field->encoding == ENCODING_DOUBLE ? 64 : 32, number);
    put_lasting_lines(text, field);
    put_history(text, &field->history);
    fputs("END_HEADER\n", text);
    return must(fclose(text) == 0 ? header : NULL);
}

static bool begin(struct writer *writer, struct field *field)
{
    int64_t number = 0;
    if (metadata_number(field, &number)) {
        field->history.has_number = true;
        field->history.number = number;
    }
    writer->storage.sum_kind = SUM_NERSC;
    char *header = header_text(writer);
    const size_t bytes = strlen(header);
    free(header);
    return bytes <= NERSC_HEADER_LIMIT
               ? raw_begin(writer, bytes)
               : fail("its metadata would pass the limit of %d bytes for a NERSC header",
                      NERSC_HEADER_LIMIT);
}

static bool end(struct writer *writer)
{
    char *header = header_text(writer);
    const bool written = raw_end(writer, header);
    free(header);
    return written;
}

const struct write_format nersc_writer = {true, begin, raw_put, end, NULL, raw_close_writer};
