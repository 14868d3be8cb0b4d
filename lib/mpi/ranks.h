/* Running under an MPI launcher.
 *
 * Rank 0 runs the tool as it would alone. The others only serve its lattice: each holds a box of
 * it, and does there what rank 0 asks of the whole. So every decision, message and file belongs to
 * rank 0. A tool without a lattice runs on rank 0 alone.
 */
#ifndef LIB_RANKS_RANKS_H
#define LIB_RANKS_RANKS_H

#include "lib/device/resources.h"

/* Which MPI was built in, for --version. */
extern const char ranks_library[];

/* Returns only in a process that is to run the tool. Without a launcher MPI is not started. */
void ranks_start(struct resources *resources, bool splits, int argc, char **argv);

/* Ends the other ranks with this status. Leaving through `exit` does it too. */
void ranks_stop(int status);

#endif
