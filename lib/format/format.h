/* What a file format implements.
 *
 * Whatever the file's layout, a payload passes as chunks of sites in natural order. Chunks are
 * claimed and put in order, by one thread at a time, and loaded in any order, by several. A format
 * sees their sites as its `storage` describes them; the reader and the writer unpack and pack them.
 */
#ifndef LIB_FORMAT_FORMAT_H
#define LIB_FORMAT_FORMAT_H

#include "lib/format/storage.h"

enum check { CHECK_SKIPPED, CHECK_ABSENT, CHECK_GOOD, CHECK_BAD };

/* What the user says of files that have no magic number. */
#define INPUT_FORMAT_NAMES "auto|openqcd|ddalphaamg|su2hmc|su2hmc-2021"
enum input_format { INPUT_AUTO, INPUT_OPENQCD, INPUT_DDALPHAAMG, INPUT_SU2HMC, INPUT_SU2HMC_2021 };

/* What decides a configuration's number when both its content and its file's name have one. */
#define NUMBER_SOURCE_NAMES "auto|metadata|name"
enum number_source { NUMBER_AUTO, NUMBER_FROM_METADATA, NUMBER_FROM_NAME };

struct read_options {
    bool lists_records_only; /* the tool will not write them */
    bool wants_cksum;        /* of ILDG payloads */
    bool ignores_checksum;
    enum number_source number_source;
    int dims[4], colors; /* for files that lack them; 0 if not given */
    enum input_format format;
};

/* Means of Re tr / N, which the stream measures for the formats that store them. */
struct measured {
    bool open;
    double plaquette, link_trace;
    double edge_plaquette; /* the part of `plaquette` that lies within the two open boundaries */
};

struct reader {
    struct input input;
    const char *path;
    struct read_options options;
    const struct read_format *format; /* NULL between files */
    void *state;                      /* the format's own */
    int64_t fields_read;

    /* Of the current field. */
    struct storage storage;
    int64_t payload_offset; /* in the input */
    /* `measured` must then be filled in before `verify`, and no chunk may span two time slices. */
    bool needs_plaquette;
    struct measured measured;
    enum check check;
    bool check_identifies; /* only the check shows that the format is the right one */
    bool has_cksum;
    uint32_t cksum;
    bool finished;
    char **record_types;
    int record_count;
    struct records trailer; /* what came after its payload */
};

struct read_format {
    /* Whether a file starts here. It may peek. */
    bool (*recognise)(struct reader *reader);
    /* Reads up to the next payload, and sets `storage`. NEXT_END when this file has no more. */
    enum next (*next)(struct reader *reader, struct field *field);
    bool (*claim)(struct reader *reader, struct chunk *chunk);
    bool (*load)(struct reader *reader, struct chunk *chunk);
    /* Checks the payload once it has been loaded, and sets `check`. */
    bool (*verify)(struct reader *reader, struct field *field);
    /* Moves past the rest of the field, with any payload that was not read. */
    bool (*finish)(struct reader *reader, struct field *field);
    void (*close)(struct reader *reader);
};

struct writer {
    struct output *output;
    const struct write_format *format; /* may be changed before the first field */
    void *state;
    const char *lfn; /* from --lfn, or NULL */
    bool drops_row;
    double row_tolerance; /* how far a dropped row may be from the one that a reader restores */

    /* Of the current field. */
    const struct field *field;
    enum change change;
    struct storage storage;
    struct measured measured;
    int64_t unrestorable_link; /* the first, or -1 */
};

struct write_format {
    /* `measured` must then be filled in before `end`, and no chunk may span two time slices. */
    bool needs_plaquette;
    /* Completes `storage`. */
    bool (*begin)(struct writer *writer, struct field *field);
    bool (*put)(struct writer *writer, const struct chunk *chunk);
    bool (*end)(struct writer *writer);
    /* NULL for a format without records. */
    bool (*put_trailer)(struct writer *writer, const struct records *trailer);
    void (*close)(struct writer *writer);
};

extern const struct read_format scidac_reader, nersc_reader, milc_reader, hirep_reader,
    openqcd_reader, su2hmc_reader;
extern const struct write_format scidac_writer, nersc_writer, milc_writer, openqcd_writer,
    su2hmc_writer;

#endif
