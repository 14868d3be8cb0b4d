#include "lib/device/resources.h"

#include "lib/base/host.h"

#include <omp.h>

void settle_threads(struct resources *resources)
{
    resources->threads_chosen = resources->threads > 0;
    if (!resources->threads_chosen)
        resources->threads = host_cpus(resources->mask_ranks, resources->local_ranks);
    omp_set_num_threads(resources->threads);
}
