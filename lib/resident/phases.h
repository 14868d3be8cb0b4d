/* For even N, staggered phases keep the links in the group, but turn every plaquette's sign. */
#ifndef LIB_RESIDENT_PHASES_H
#define LIB_RESIDENT_PHASES_H

#include "lib/resident/driver.h"

/* Refuses a field that has them. */
MUST_CHECK bool check_phases(const struct gauge_field *gauge);

#endif
