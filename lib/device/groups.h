/* The groups in which this build computes: COLORS in the Makefile. */
#ifndef LIB_DEVICE_GROUPS_H
#define LIB_DEVICE_GROUPS_H

#include "lib/format/field.h"

/* Such as "2 3 4", with `also` among them if a build can have it. The caller frees it. */
char *built_colors(int also);

/* Fails with the make command that would add the group, if there is one. */
MUST_CHECK bool require_group(int colors);

/* The same for a field, which must have four matrices on each site. `what` names what is wanted. */
MUST_CHECK bool require_four_matrices(const struct field *field, const char *what);

#endif
