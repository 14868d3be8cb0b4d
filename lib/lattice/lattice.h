/* A lattice whose fields stay on a device, and the stencils that run on them.
 *
 * It lies in this process or, under MPI, is spread over the ranks; its users cannot tell. A field
 * is a handle, with four slots on each site.
 */
#ifndef LIB_LATTICE_LATTICE_H
#define LIB_LATTICE_LATTICE_H

#include "lib/stream/site_map.h"

/* What a slot holds. One for an algebra element also has room for a colour vector. */
enum content { CONTENT_LINKS, CONTENT_ALGEBRA, CONTENT_MATRICES, CONTENTS };

struct lattice_shape {
    int dims[4], colors;
    enum arithmetic arithmetic;
    int reach;            /* of its stencils, in sites */
    int fields[CONTENTS]; /* how many there will be */
};

/* Moves a payload through a site job into a field or, if there is an `out`, from it. */
struct move {
    struct field_input in; /* may be absent, for a job that makes its own sites */
    struct field *field;
    struct writer *out;
    struct site_job job;
    enum content content;
    int first_slot;
    bool open_boundary; /* a result */
};

struct lattice {
    const struct lattice_ops *ops; /* NULL while it is closed */
    const struct settings *settings;
    const struct backend *device;
    struct lattice_shape shape;
    double bytes;              /* that its fields need, in one process */
    double (*slices)[TALLIES]; /* see lattice_tally */

    /* Of one that lies in this process. */
    const struct stencil_launcher *kernels;
    struct layout layout; /* its tables are on the device */
    void *tables;
    double *tile_tallies;
};

struct lattice_ops {
    bool (*open)(struct lattice *lattice);
    void *(*new_field)(const struct lattice *lattice, enum content content);
    void (*free_field)(const struct lattice *lattice, void *field);
    void (*run)(const struct lattice *lattice, const struct stencil_job *job, bool counting);
    bool (*tally)(const struct lattice *lattice);
    bool (*move)(const struct lattice *lattice, void *field, struct move *move);
    void (*close)(struct lattice *lattice);
};

int content_reals(enum content content, int colors);

/* About how long one stage of the Wilson flow takes on the CPUs, for --device auto. */
double cpu_stage_seconds(const struct settings *settings, const struct lattice_shape *shape);

/* Calls `fill` to allocate the fields. If the GPU has no room for them and --device is auto, tries
 * again on the CPU, after `empty` (if given) has freed those that it got. */
struct lattice_user {
    bool (*fill)(void *context, const struct lattice *lattice);
    void (*empty)(void *context, const struct lattice *lattice);
    void *context;
};

MUST_CHECK bool lattice_open(struct lattice *lattice, const struct settings *settings,
                             const struct backend *device, struct lattice_shape shape,
                             struct lattice_user user);

/* Its fields must have been freed. */
void lattice_close(struct lattice *lattice);

/* NULL, after `fail`, if there is no room. */
static inline void *lattice_new_field(const struct lattice *lattice, enum content content)
{
    return lattice->ops->new_field(lattice, content);
}

static inline void lattice_free_field(const struct lattice *lattice, void *field)
{
    if (field)
        lattice->ops->free_field(lattice, field);
}

/* Launches the stencil on every site. The second keeps its tallies too. */
static inline void lattice_run(const struct lattice *lattice, struct stencil_job job)
{
    lattice->ops->run(lattice, &job, false);
}

static inline void lattice_run_counting(const struct lattice *lattice, struct stencil_job job)
{
    lattice->ops->run(lattice, &job, true);
}

/* For this process's launches, so that a progress bar does not run ahead of them. */
MUST_CHECK static inline bool lattice_wait(const struct lattice *lattice)
{
    return device_finish(lattice->device);
}

/* Waits, and leaves the latest tallies of each time slice in `slices`. */
MUST_CHECK static inline bool lattice_tally(const struct lattice *lattice)
{
    return lattice->ops->tally(lattice);
}

/* The host holds only chunks of the payload. */
MUST_CHECK static inline bool lattice_move(const struct lattice *lattice, void *field,
                                           struct move *move)
{
    return lattice->ops->move(lattice, field, move);
}

#endif
