/* A part of an output that is written in any order, as when a header needs the sum of what follows.
 * It goes straight into a file that we are making, and for a pipe it waits in TMPDIR. */
#ifndef LIB_BASE_STAGING_H
#define LIB_BASE_STAGING_H

#include "lib/base/output.h"

struct staging {
    struct output *output; /* NULL unless it is open */
    int fd;
    int64_t start, bytes;
};

MUST_CHECK bool staging_open(struct staging *staging, struct output *output);
MUST_CHECK bool staging_put(struct staging *staging, int64_t offset, const void *data,
                            size_t bytes);

/* Makes all that was put the output's next bytes, and closes. */
MUST_CHECK bool staging_deliver(struct staging *staging);
void staging_close(struct staging *staging);

#endif
