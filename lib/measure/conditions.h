/* Where a gauge field is measured, and what a table says of the field. */
#ifndef LIB_MEASURE_CONDITIONS_H
#define LIB_MEASURE_CONDITIONS_H

#include "lib/resident/driver.h"

/* The time slices to leave out at either open boundary: `asked`, or a quarter of them if that is
 * negative. Fails if none would be left. */
MUST_CHECK bool choose_margin(const struct lattice *lattice, int asked, int *margin);

/* In SU(2) staggered phases keep the links in the group, but turn every plaquette's sign. These
 * refuse such a field: from its mean plaquette, or by measuring that. */
MUST_CHECK bool check_phases(const struct lattice_plan *plan, double plaquette);
MUST_CHECK bool check_phases_of(const struct gauge_field *gauge);

/* The words "name=value" for the boundary, its margin, the smearing that the field's history
 * records, and a checksum that was ignored. The caller frees them. */
char *measuring_conditions(const struct gauge_field *gauge, int margin);

#endif
