#include "lib/mpi/world.h"

struct world world;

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
