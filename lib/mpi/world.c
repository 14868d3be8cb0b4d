#include "lib/mpi/world.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

struct world world;

static bool takes_device_memory(void)
{
#if defined CRAY_MPICH_VERSION
    const char *enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");
    return enabled && strcmp(enabled, "1") == 0;
#elif MPIX_CUDA_AWARE_SUPPORT || (defined MPICH_NUMVERSION && MPICH_NUMVERSION >= 40002300)
    return MPIX_Query_cuda_support();
#else
    return false;
#endif
}

static int count_overlapping_masks(MPI_Comm host)
{
    cpu_set_t own = {0}, *all = must(calloc((size_t)world.local_size, sizeof *all));
    sched_getaffinity(0, sizeof own, &own);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, host);
    int count = 0;
    for (int rank = 0; rank < world.local_size; rank++) {
        CPU_AND(&all[rank], &all[rank], &own);
        count += rank == world.local_rank || CPU_COUNT(&all[rank]) > 0;
    }
    free(all);
    return count;
}

void world_describe(void)
{
    MPI_Comm host;
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &world.local_rank);
    MPI_Comm_size(host, &world.local_size);
    world.mask_size = count_overlapping_masks(host);
    MPI_Comm_free(&host);
    world.takes_device_memory = takes_device_memory();
}

bool world_agree(bool succeeded)
{
    int first = succeeded ? world.size : world.rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == world.size)
        return true;
    struct failure failure = last_failure();
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, MPI_COMM_WORLD);
    return fail_with(&failure);
}

bool world_all(bool condition)
{
    MPI_Allreduce(MPI_IN_PLACE, &condition, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
    return condition;
}

void world_share(void *data, size_t bytes)
{
    MPI_Bcast(data, (int)bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
}
