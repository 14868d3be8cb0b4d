/* Fills the halos of a rank's box from its neighbours, while the interior is worked on.
 *
 * No stencil hops in more than two directions, so each face and each edge between two faces is one
 * message, straight from the rank that has it.
 */
#ifndef LIB_RANKS_HALO_H
#define LIB_RANKS_HALO_H

#include "lib/lattice/box.h"
#include "lib/mpi/split.h"
#include "lib/mpi/world.h"

enum { HALO_MESSAGES = 8 + 24, HALO_FIELDS = 2 };
enum { SENT, RECEIVED };

struct halo_message {
    int peer[2];
    size_t first[2]; /* site, in the buffer or the field */
    int count;
    bool in_field;
};

struct halo {
    const struct lattice *box;
    struct halo_message messages[HALO_MESSAGES];
    int message_count, sites;
    struct packed_site *lists[2];
    char *buffers[2];
    char *staging[2]; /* pinned host memory, if MPI cannot reach the GPU's */
};

/* A field whose halo is out of date. */
struct stale {
    void *field;
    enum content content;
};

/* False, without a message, if there is no room. Close it either way. With `whole_slices`,
 * for CPUs that lay their fields out alike, the faces in time go straight from field to field. */
bool halo_open(struct halo *halo, const struct lattice *box, const struct split *split,
               const struct part *part, bool whole_slices);

/* Collective. Runs the job on the whole box, with up to HALO_FIELDS fields brought up to date. */
void halo_run(const struct halo *halo, const struct stale *fields, int count,
              const struct stencil_job *job, bool counting);

void halo_close(struct halo *halo);

#endif
