/* A lattice that is distributed over the ranks. Rank 0 turns each operation into an order for all.
 */
#ifndef LIB_MPI_DISTRIBUTED_H
#define LIB_MPI_DISTRIBUTED_H

#include "lib/lattice/lattice.h"

/* Directions, such as "zt", that get halos even where they are not cut: for tests and benchmarks.
 */
#define SELF_HALO_VARIABLE "QCD_SELF_HALO"

extern const struct lattice_ops distributed_ops;

/* On the other ranks: follows orders until rank 0 stops, and returns its status. */
int distributed_serve(struct resources *resources);

void distributed_stop(int status);

#endif
