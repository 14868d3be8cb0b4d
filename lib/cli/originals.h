/* What would be lost with a file that an output is to replace. */
#ifndef LIB_CLI_ORIGINALS_H
#define LIB_CLI_ORIGINALS_H

#include "lib/format/format.h"

/* An original is a field that our tools have at most generated, converted and reunitarised. */
struct contents {
    bool unknown;      /* binary data that are not recognised as fields, or cannot be read */
    bool links;        /* or other fields of four matrices */
    bool own_step;     /* a field whose last step is this tool's */
    bool own_original; /* an original whose last step is */
    bool other_original;
};

/* Of a regular file, from its headers. All is false for anything else. */
struct contents contents_of(const char *path, struct read_options options);

#endif
