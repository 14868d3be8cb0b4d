/* What we understand of the records that other programs attach to a field. */
#ifndef LIB_FORMAT_METADATA_H
#define LIB_FORMAT_METADATA_H

#include "lib/format/field.h"

/* Rewrites or removes what such a change makes false. */
void metadata_outdate(struct records *records, enum change change);

/* Sets `unsupported_boundary` from NERSC's lines or Grid's record. Since that record does not
 * outlast a change of the links, what it says is added to the field as such lines. */
void metadata_find_boundary(struct field *field);

/* The configuration's number as the history or its writer stored it, or as a file name has it. */
bool metadata_number(const struct field *field, int64_t *number);
bool number_in_name(const char *path, int64_t *number);

#endif
