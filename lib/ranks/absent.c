/* Stands in for MPI in a build without it. */
#include "lib/ranks/ranks.h"

const char ranks_library[] = "none";

void ranks_start(struct settings *settings, bool splits, int argc, char **argv)
{
    (void)settings, (void)splits, (void)argc, (void)argv;
}

void ranks_stop(int status)
{
    (void)status;
}
