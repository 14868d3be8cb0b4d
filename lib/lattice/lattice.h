/* A lattice whose fields stay on a device, and the stencils that run on them. */
#ifndef LIB_LATTICE_LATTICE_H
#define LIB_LATTICE_LATTICE_H

#include "lib/stream/device.h"

struct lattice {
    const struct backend *device;
    const struct stencil_launcher *kernels;
    int dims[4], colors;
    enum arithmetic arithmetic;
    struct layout layout; /* its tables are on the device */
    void *tables;
    double *tile_tallies;
    double (*slices)[TALLIES]; /* see lattice_tally */
};

enum content { CONTENT_LINKS, CONTENT_ALGEBRA };

/* About how long one stage of the Wilson flow takes on the CPU's threads, for --device auto. */
double cpu_stage_seconds(const struct settings *settings, const struct field *field,
                         enum arithmetic arithmetic);

/* Allocates nothing. False if the lattice is too large for any memory. */
bool lattice_plan(struct lattice *lattice, const struct backend *device, const int dims[4],
                  int colors, enum arithmetic arithmetic);

size_t lattice_field_bytes(const struct lattice *lattice, enum content content);

/* False or NULL, without a message, if there is no room. Close the lattice either way. */
bool lattice_open(struct lattice *lattice);
void *lattice_new_field(const struct lattice *lattice, enum content content);

void lattice_free_field(const struct lattice *lattice, void *field);
void lattice_close(struct lattice *lattice);

/* Launches the stencil on every site. The second keeps its tallies too. */
void lattice_run(const struct lattice *lattice, struct stencil_job job);
void lattice_run_counting(const struct lattice *lattice, struct stencil_job job);

/* Waits, and leaves the latest tallies of each time slice in `slices`. */
MUST_CHECK bool lattice_tally(const struct lattice *lattice);

#endif
