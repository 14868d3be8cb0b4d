/* A lattice that lies in this process: a whole one, or with halos one rank's box of a larger. */
#ifndef LIB_LATTICE_BOX_H
#define LIB_LATTICE_BOX_H

#include "lib/lattice/lattice.h"

extern const struct lattice_ops box_ops;

/* `sharers` processes of this host each want as much memory. */
MUST_CHECK bool box_open(struct lattice *box, const int halo[4], int sharers);

void box_run_tiles(const struct lattice *box, struct stencil_job job, bool counting, int first,
                   int end);

/* Launches one chunk of a move. `job` has its sites and its array in the stream, and `scratch`
 * room for them as doubles. */
void box_move_chunk(const struct lattice *box, void *field, const struct move *move,
                    struct site_job *job, double *scratch);

#endif
