/* What a record layer implements, besides the writing functions of lime.h. The Makefile links
 * either lime_builtin.c or lime_usqcd.c. */
#ifndef LIB_FORMAT_LIME_LAYER_H
#define LIB_FORMAT_LIME_LAYER_H

#include "lib/format/lime.h"

struct lime_header { /* big-endian */
    char magic[4];
    uint16_t version, flags;
    uint64_t length;
    char type[LIME_TYPE_BYTES];
};

/* Sets the reader's type and length from a header that has been checked. */
void lime_decode(struct lime_reader *reader, struct lime_header *header);

static inline size_t lime_padding_of(int64_t length)
{
    return (size_t)(-length & 7);
}

#endif
