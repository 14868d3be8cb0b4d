/* What we understand of the records that other programs attach to a field. */
#ifndef LIB_FORMAT_METADATA_H
#define LIB_FORMAT_METADATA_H

#include "lib/format/field.h"

/* Rewrites or removes what such a change makes false. */
void metadata_outdate(struct records *records, enum change change);

/* The configuration's number as its writer stored it, or as a file name has it. */
bool metadata_number(const struct field *field, int64_t *number);
bool number_in_name(const char *path, int64_t *number);

#endif
