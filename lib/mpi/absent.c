/* Stands in for MPI in a build without it. */
#include "lib/mpi/ranks.h"

const char ranks_library[] = "none";

void ranks_start(struct resources *resources, bool splits, int argc, char **argv)
{
    (void)resources, (void)splits, (void)argc, (void)argv;
}

void ranks_stop(int status)
{
    (void)status;
}
