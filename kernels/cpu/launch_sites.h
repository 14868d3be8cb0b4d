/* Runs site jobs on the calling thread. The stream gives each of its threads a job of its own. */
#ifndef KERNELS_CPU_LAUNCH_SITES_H
#define KERNELS_CPU_LAUNCH_SITES_H

#include "kernels/backend.h"
#include "kernels/cpu/scratch.h"

#define SITE_KERNEL(name, function, kind, colors)                              \
    INLINE void name##_items(const void *args, items it)                       \
    {                                                                          \
        function((const name##_arguments *)args, it);                          \
    }                                                                          \
    static void name##_launch(const struct site_job *job)                      \
    {                                                                          \
        name##_arguments args;                                                 \
        memcpy(&args, job->op.args, sizeof args);                              \
        const struct batching batching = plan_batches(job);                    \
        double *areas = thread_scratch();                                      \
        for (int batch = 0; batch * batching.sites < job->count; batch++)      \
            run_batch(job, &args, batching, batch, areas, name##_items, kind); \
    }                                                                          \
    REGISTER_KERNEL(name, colors, name##_launch, NULL, TILES)

#endif
