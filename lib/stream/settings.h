/* What the options that every tool shares have asked for. */
#ifndef LIB_STREAM_SETTINGS_H
#define LIB_STREAM_SETTINGS_H

#include "lib/device/resources.h"
#include "lib/format/format.h"

struct settings {
    char **inputs;
    int input_count;
    struct read_options read;

    const char *output, *out_dir, *lfn; /* or NULL */
    bool reads_output;                  /* through an option */
    int to;                             /* an encoding, or -1 for the input's */

    struct resources resources;
};

/* Gives the field the precision of --to, and notes how much that changes it. The tool's step must
 * be in the history by now. */
void apply_precision(const struct settings *settings, struct field *field);

/* Usage errors for outputs that would harm something: a terminal, an input, or each other.
 * `texts` are the paths of tables and plots, with NULL for one that is not wanted. */
void check_outputs(const struct settings *settings, bool writes_fields, const char *const texts[],
                   int text_count);

/* A usage error if several files would get the name of --lfn. */
void check_lfn(const struct settings *settings, int files);

/* A usage error if the option's file and an input are both standard input, or if --out-dir would
 * replace that file. */
void check_second_input(const struct settings *settings, const char *option, const char *path);

/* For an input whose records are not written. */
static inline struct read_options second_input_options(const struct settings *settings)
{
    struct read_options options = settings->read;
    options.lists_records_only = true;
    return options;
}

/* Where --out-dir puts the output for this input. The caller frees it. */
char *path_in_out_dir(const struct settings *settings, const char *input);

#endif
