/* A file with a row "C1 C3" for each vector of an outer product. */
#ifndef LIB_JOBS_WEIGHTS_H
#define LIB_JOBS_WEIGHTS_H

#include "lib/base/message.h"

enum { WEIGHTS_LIMIT = 100000 };

struct weights {
    double (*rows)[2]; /* the caller's to free */
    int count;
    bool one_sum; /* is written, so that a row needs only one number */
};

MUST_CHECK bool weights_read(struct weights *weights, const char *path, bool one_sum);

#endif
