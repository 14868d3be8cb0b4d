/* Moves single sites between a buffer in natural order and a resident field. */
#ifndef KERNELS_PHYSICS_TRANSFER_H
#define KERNELS_PHYSICS_TRANSFER_H

#include "kernels/physics/matrix.h"
#include "kernels/stencil_job.h"

INLINE struct home home_in_box(const struct layout *layout, const struct transfer_job *job, int s)
{
    struct home home = {0, 0};
    uint64_t rest = (uint64_t)(job->first + s);
    FOR_UNROLLED (d, 4) {
        const int g = job->corner[d] + (int)(rest % (uint32_t)job->extent[d]);
        rest /= (uint32_t)job->extent[d];
        home.cell += layout->homes[layout->home_start[d] + g].cell;
        home.lane += layout->homes[layout->home_start[d] + g].lane;
    }
    return home;
}

INLINE void transfer_link(const struct transfer_job *job, int s, struct home home, int mu)
{
    const size_t reals = job->transfer == TRANSFER_IMPORT ? MATRIX_REALS : LINK_REALS;
    double *link = (double *)job->buffer + (size_t)(4 * s + mu) * reals;
    FOR_UNROLLED (k, LINK_REALS) {
        scalar *stored = scalar_at(job->field, LINK_REALS, home, mu, k);
        if (job->transfer == TRANSFER_IMPORT)
            *stored = (scalar)link[k];
        else
            link[k] = *stored;
    }
}

#endif
