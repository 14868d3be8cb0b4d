/* What a file format implements.
 *
 * Whatever the file's layout, a payload passes as runs of sites in natural order, in the field's
 * encoding, with whole matrices. Runs are claimed and put in order, by one thread at a time. They
 * are loaded and digested in any order, by several.
 */
#ifndef LIB_FORMAT_FORMAT_H
#define LIB_FORMAT_FORMAT_H

#include "lib/format/checksum.h"
#include "lib/format/field.h"

struct run {
    int64_t first;
    int count;
    void *data;
    struct claim claim;
};

enum check { CHECK_SKIPPED, CHECK_ABSENT, CHECK_GOOD, CHECK_BAD };

struct read_options {
    bool lists_records_only; /* the tool will not write them */
};

struct reader {
    struct input input;
    const char *path;
    struct read_options options;
    const struct read_format *format; /* NULL between files */
    void *state;                      /* the format's own */
    int64_t fields_read;
    enum check check; /* of the current field */
    bool finished;
    char **record_types;
    int record_count;
    struct records trailer; /* what came after its payload */
};

struct read_format {
    /* Whether a file starts here. It may peek. */
    bool (*recognise)(struct reader *reader);
    /* Reads up to the next payload. NEXT_END when this file has no more. */
    enum next (*next)(struct reader *reader, struct field *field);
    bool (*claim)(struct reader *reader, struct run *run);
    bool (*load)(struct reader *reader, struct run *run);
    /* Checks the payload once it has been loaded, and sets `check`. */
    bool (*verify)(struct reader *reader, struct field *field);
    /* Moves past the rest of the field, with any payload that was not read. */
    bool (*finish)(struct reader *reader, struct field *field);
    void (*close)(struct reader *reader);
};

struct writer {
    struct output *output;
    const struct write_format *format;
    void *state;
    const char *lfn; /* from --lfn, or NULL */
    enum change change;
};

struct write_format {
    bool (*begin)(struct writer *writer, struct field *field);
    /* May rearrange the run's bytes. */
    void (*digest)(struct writer *writer, struct run *run);
    bool (*put)(struct writer *writer, const struct run *run);
    bool (*end)(struct writer *writer);
    bool (*put_trailer)(struct writer *writer, const struct records *trailer);
    void (*close)(struct writer *writer);
};

extern const struct read_format scidac_reader;
extern const struct write_format scidac_writer;

#endif
