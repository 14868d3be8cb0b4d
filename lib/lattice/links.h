/* The moves of a resident field of gauge links. */
#ifndef LIB_LATTICE_LINKS_H
#define LIB_LATTICE_LINKS_H

#include "lib/lattice/lattice.h"

/* Projects the links on to the group as they come, and refuses those that are not near it. */
MUST_CHECK bool links_read(const struct lattice *lattice, void *links, struct field_input in,
                           bool *open_boundary);

/* Fills it with what qcd-gauss would write. Ranks would each repeat the same numbers. */
MUST_CHECK bool links_generate(const struct lattice *lattice, void *links, struct noise_args noise);

MUST_CHECK bool links_write(const struct lattice *lattice, void *links, struct field *field,
                            struct writer *out);

#endif
