/* Reads what lattice_set_slices has set. */
#ifndef KERNELS_STENCIL_SLICE_VALUES_H
#define KERNELS_STENCIL_SLICE_VALUES_H

#include "kernels/stencil/site.h"

INLINE double slice_value(struct lattice_field field, site x, int component)
{
    return ((const double *)field.data)[time_of(x) * field.components + component];
}

#endif
