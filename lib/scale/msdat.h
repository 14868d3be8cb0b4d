/* openQCD's .ms.dat file, from tables of time slices.
 *
 * It is little-endian without padding: int32 dn, nn and tmax and a double eps, for the flow times
 * k dn eps with k = 0..nn. Each configuration then has an int32 number and three arrays of doubles
 * [nn + 1][tmax]: the plaquette energy, the clover energy and the charge of each time slice. The
 * charge has openQCD's sign, which is opposite to that of our tables.
 */
#ifndef LIB_SCALE_MSDAT_H
#define LIB_SCALE_MSDAT_H

#include "lib/scale/ensemble.h"

/* Writes the multiples of the first step that every member has reached. */
MUST_CHECK bool msdat_export(const struct ensemble *ensemble, const char *path);

#endif
