/* The fields of one input, in any format. For each field:
 *
 *     reader_next, [reader_claim and reader_load for each chunk, reader_verify,] reader_finish
 *
 * Failures name the input.
 */
#ifndef LIB_FORMAT_READER_H
#define LIB_FORMAT_READER_H

#include "lib/format/format.h"

/* `path` must outlast the reader. Close it even if opening fails. */
MUST_CHECK bool reader_open(struct reader *reader, const char *path, struct read_options options);

/* The caller frees the field, whatever the outcome. An input without a field is an error. */
MUST_CHECK enum next reader_next(struct reader *reader, struct field *field);

MUST_CHECK bool reader_claim(struct reader *reader, struct chunk *chunk);
MUST_CHECK bool reader_load(struct reader *reader, struct chunk *chunk);
MUST_CHECK bool reader_verify(struct reader *reader, struct field *field);

/* On a pipe this waits for the next field or the end, so do it once the output has been sent. */
MUST_CHECK bool reader_finish(struct reader *reader, struct field *field);

/* For the formats: compares the sum of the payload with the stored one, and sets `check`. */
MUST_CHECK bool reader_compare_sum(struct reader *reader, struct checksum stored);

/* Names the input, and the field if it is not the first, in the recorded failure. False. */
bool reader_fail(const struct reader *reader);

void reader_close(struct reader *reader);

#endif
