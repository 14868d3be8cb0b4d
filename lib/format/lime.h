/* LIME records, read and written forwards only. */
#ifndef LIB_FORMAT_LIME_H
#define LIB_FORMAT_LIME_H

#include "lib/base/input.h"
#include "lib/base/output.h"

#define LIME_MAGIC "\x45\x67\x89\xab"

enum { LIME_TYPE_BYTES = 128, LIME_HEADER_BYTES = 144 };
enum lime_flags { LIME_INSIDE = 0, LIME_BEGINS = 0x8000, LIME_ENDS = 0x4000 };

/* Which record layer this is, for --version. */
extern const char lime_library[];

struct lime_reader {
    struct input *input;
    /* The current record. */
    char type[LIME_TYPE_BYTES + 1];
    int64_t offset, length, unread;
};

/* Moves past the current record. NEXT_END also when what follows is not LIME. */
MUST_CHECK enum next lime_next(struct lime_reader *reader);

/* Whether a record of this type is seen to follow the current one. In a pipe none is. */
bool lime_is_followed_by(const struct lime_reader *reader, const char *type);

/* Claims the next bytes of the record, for `input_fetch`. */
MUST_CHECK bool lime_claim(struct lime_reader *reader, void *buffer, size_t bytes,
                           struct claim *claim);
MUST_CHECK bool lime_read(struct lime_reader *reader, void *buffer, size_t bytes);

struct lime_writer {
    struct output *output;
    int64_t length, unwritten;
    struct lime_library_writer *library; /* c-lime's state */
};

MUST_CHECK bool lime_begin(struct lime_writer *writer, const char *type, int64_t length,
                           enum lime_flags flags);

/* Pads the record once it is full. */
MUST_CHECK bool lime_write(struct lime_writer *writer, const void *data, size_t bytes);

void lime_close(struct lime_writer *writer);

#endif
