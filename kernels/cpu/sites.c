/* Runs site jobs on the calling thread. The stream gives each of its threads a job of its own. */
#include "kernels/backend.h"
#include "kernels/cpu/philox.h"

#include "kernels/physics/sites.h"

#define DEFINE_BATCH(name, function, kind)                                                        \
    static void function##_batch(const struct site_job *job, struct batching batching, int batch, \
                                 double *areas)                                                   \
    {                                                                                             \
        run_batch(job, batching, batch, areas, function, kind);                                   \
    }
SITE_OPS(DEFINE_BATCH)

void JOIN(sites, VARIANT)(const struct site_job *job)
{
#define LIST_BATCH(name, function, kind) [name] = function##_batch,
    static void (*const functions[])(const struct site_job *, struct batching, int,
                                     double *) = {SITE_OPS(LIST_BATCH)};
    const struct batching batching = plan_batches(job);
    _Alignas(VECTOR_BYTES) double areas[batching.total_reals];
    for (int batch = 0; batch * batching.sites < job->count; batch++)
        functions[job->op](job, batching, batch, areas);
}
