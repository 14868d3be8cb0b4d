/* Streams gauge links into a resident field and out again. The host holds only chunks. */
#ifndef LIB_LATTICE_LINKS_H
#define LIB_LATTICE_LINKS_H

#include "lib/lattice/lattice.h"
#include "lib/stream/pump.h"

/* Projects the links on to the group as they come, and refuses those that are not near it. */
MUST_CHECK bool links_read(const struct lattice *lattice, void *links,
                           const struct settings *settings, struct source source,
                           bool *open_boundary);

/* Fills it with what qcd-gauss would write. */
MUST_CHECK bool links_generate(const struct lattice *lattice, void *links,
                               const struct settings *settings, struct field *field,
                               struct noise_args noise);

MUST_CHECK bool links_write(const struct lattice *lattice, void *links,
                            const struct settings *settings, struct field *field,
                            struct writer *out);

#endif
