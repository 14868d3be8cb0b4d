/* Moves single sites between a buffer of doubles and a resident field. */
#ifndef KERNELS_PHYSICS_TRANSFER_H
#define KERNELS_PHYSICS_TRANSFER_H

#include "kernels/stencil_job.h"

INLINE struct home home_of_item(const struct layout *layout, const struct transfer_job *job, int s)
{
    struct home home = {0, 0};
    uint64_t rest = (uint64_t)(job->first + s);
    FOR_UNROLLED (d, 4) {
        const struct home part =
            layout->homes[layout->home_start[d] + (int)(rest % (uint32_t)layout->dims[d])];
        rest /= (uint32_t)layout->dims[d];
        home.cell += part.cell;
        home.lane += part.lane;
    }
    return home;
}

INLINE void transfer_slot(const struct transfer_job *job, int s, struct home home, int slot)
{
    const size_t start = (size_t)(s * job->slots + slot) * (size_t)job->buffer_reals;
    const int moved = job->buffer_reals < job->slot_reals ? job->buffer_reals : job->slot_reals;
    double *wide = (double *)job->buffer + start;
    scalar *stored = first_scalar(job->field, job->slot_reals, home, job->first_slot + slot);
    if (job->fills_field)
        for (int k = 0; k < moved; k++)
            stored[scalar_offset(k)] = (scalar)wide[k];
    else
        for (int k = 0; k < moved; k++)
            wide[k] = stored[scalar_offset(k)];
}

#endif
