/* The fields of one output. For each field:
 *
 *     writer_begin, writer_digest and writer_put for each chunk, writer_end, [writer_put_trailer]
 */
#ifndef LIB_FORMAT_WRITER_H
#define LIB_FORMAT_WRITER_H

#include "lib/format/format.h"

/* NULL or "-" is standard output. `lfn` may be NULL. */
MUST_CHECK bool writer_open(struct writer *writer, const char *path, const char *lfn);

/* Also rids the field of the metadata that its `change` has made false. */
MUST_CHECK bool writer_begin(struct writer *writer, struct field *field);

void writer_digest(struct writer *writer, struct chunk *chunk);
MUST_CHECK bool writer_put(struct writer *writer, const struct chunk *chunk);

/* In place of the chunks, for a LIME file that is being made: others write the payload at
 * `*offset`, and set `storage.sum`. */
MUST_CHECK bool writer_leave_gap(struct writer *writer, int64_t *offset);

MUST_CHECK bool writer_end(struct writer *writer);
MUST_CHECK bool writer_put_trailer(struct writer *writer, struct records *trailer);

/* Commits the output if `succeeded`, and says whether that worked too. Otherwise no file appears,
 * and a pipe is left cut short. Does nothing to a writer that is not open. */
bool writer_close(struct writer *writer, bool succeeded);

#endif
