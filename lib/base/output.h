/* Where bytes go: a descriptor, a FIFO or device, or a file that appears whole or not at all.
 *
 * The last OUTPUT_HELD bytes are kept back until more follow or the output is committed. So
 * however the tool dies, what it has sent down a pipe is cut short. Failures name the output.
 */
#ifndef LIB_BASE_OUTPUT_H
#define LIB_BASE_OUTPUT_H

#include "lib/base/message.h"
#include "lib/base/paths.h"

#include <stddef.h>
#include <stdint.h>

enum { OUTPUT_HELD = 8, OUTPUT_BUFFER = 1 << 16 };

/* What a file may take the place of. This is checked on opening, and again on committing. */
enum replaces { REPLACES_ANYTHING, REPLACES_TEXT, REPLACES_NOTHING };

struct output {
    char *name;
    int fd;
    bool is_stdout;
    char *target, *temporary; /* NULL unless a file is being replaced or made */
    enum replaces replaces;
    int64_t sent;
    int64_t gap; /* bytes that are still to be dropped */
    size_t pending;
    size_t whole; /* the pending bytes that complete what was last flushed */
    char buffer[OUTPUT_BUFFER];
};

/* NULL on failure. The second is for a table or a plot, which must not take a field's place. */
struct output *output_open(const char *path, enum replaces replaces);
struct output *output_open_text(const char *path);

/* Whether it is a regular file that is not seen to be text. */
bool may_hold_field(const char *path);

/* Fails if a file is there that may not be replaced. */
MUST_CHECK bool output_may_replace(const char *path, enum replaces replaces);

MUST_CHECK bool output_write(struct output *output, const void *data, size_t bytes);
MUST_CHECK bool output_print(struct output *output, const char *format, ...) PRINTF_LIKE(2);

/* Sends what has been written. For fields, call it only at the end of one. */
enum flush { FLUSH_ALL, FLUSH_HOLDING_BACK };
MUST_CHECK bool output_flush(struct output *output, enum flush flush);

/* For a file that is being made. Reserves room for the next `bytes`, which others will fill from
 * `*offset` on: as many are then dropped from what is written here. */
MUST_CHECK bool output_leave_gap(struct output *output, int64_t bytes, int64_t *offset);

/* Both free the output. An abandoned stream ends with FAILURE_MARK, after what was flushed whole. A
 * file that fields are appended to gets the mark only if it has had other bytes. */
MUST_CHECK bool output_commit(struct output *output);
void output_abandon(struct output *output);

/* Like output_abandon, but a file is kept, with ".incomplete" added to its name. */
void output_set_aside(struct output *output);

/* It may exist. Fails unless files can be made in it. */
MUST_CHECK bool make_directory(const char *path);

#endif
