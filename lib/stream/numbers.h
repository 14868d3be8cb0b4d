/* The numbers of a run's configurations. All come from one source, the first that applies: the one
 * asked for, the numbers that the files store, the files' names, the places in the stream. */
#ifndef LIB_STREAM_NUMBERS_H
#define LIB_STREAM_NUMBERS_H

#include "lib/format/format.h"

#define NUMBER_SOURCE_NAMES "auto|metadata|name|place"
enum number_source { NUMBER_AUTO, NUMBER_STORED, NUMBER_FROM_NAME, NUMBER_FROM_PLACE };

struct number_request {
    enum number_source source;
    const char *pattern; /* such as "cfg%d_b5.7", or NULL */
};

struct cfg_number {
    enum number_source source;
    int64_t value; /* negative if the field has none from that source */
};

/* What is known of some fields. */
struct number_evidence {
    int64_t fields, stored, carried; /* the last have a number from an earlier name */
    int64_t first_stored;
    bool stored_differ;
};

struct numbering {
    enum number_source source; /* NUMBER_AUTO until the first field has come */
    struct number_evidence evidence;
    bool all_named; /* every field that was seen has a number from a name, present or earlier */
    struct numbered_input {
        bool is_pipe;
        struct number_evidence evidence;
        struct named_number name;
    } * inputs;
};

/* Reads the headers of those inputs that can be read twice. */
struct numbering numbering_open(struct number_request request, char *const *paths, int count,
                                struct read_options options);

/* For each field in turn. A number from a name goes into its history, so that it survives a pipe.
 */
struct cfg_number number_field(struct numbering *numbering, int input, struct field *field,
                               int64_t place);

void numbering_close(struct numbering *numbering);

/* A pattern has one %d, and is looked for in the base name, or in the path if it has a slash. */
bool is_number_pattern(const char *pattern);
bool number_by_pattern(const char *pattern, const char *path, int64_t *number);

#endif
