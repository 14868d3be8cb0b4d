/* Work on resident fields, which lie in a device's memory as a `struct layout` says. */
#ifndef KERNELS_STENCIL_JOB_H
#define KERNELS_STENCIL_JOB_H

#include "kernels/layout.h"
#include "kernels/site_job.h"

/* What stencils add up over sites. The last is a maximum instead. */
enum tally {
    TALLY_PLAQUETTE_S, /* Re tr U_p over the three spatial planes */
    TALLY_PLAQUETTE_T, /* the same over the three planes from this slice to the next */
    TALLY_ENERGY_S,    /* -tr F^2, likewise */
    TALLY_ENERGY_T,
    TALLY_CHARGE, /* -tr(F01 F23 - F02 F13 + F03 F12) */
    TALLY_IMPROVED_CHARGE,
    TALLY_FORCE2, /* the squared norms of a link's force and of its error in a step */
    TALLY_ERROR2,
    TALLY_LARGEST_ERROR2,
    TALLIES,
};

/* X(name, function, whether it ends a stage) for the stencils that run on towers. */
#define TOWER_STENCILS(X)                             \
    X(STENCIL_WILSON_STAGE, wilson_stage, true)       \
    X(STENCIL_RECTANGLE_STAGE, rectangle_stage, true) \
    X(STENCIL_RECTANGLE_FORCE, store_rectangle_force, false)

/* X(name, function, independent parts of one site, its first tally, how many it has) */
#define STENCILS(X)                                             \
    X(STENCIL_LINK_PAIRS, link_pairs, 4, 0, 0)                  \
    X(STENCIL_PAIR_FORCE, pair_force, 4, 0, 0)                  \
    X(STENCIL_ZEUTHEN_STAGE, zeuthen_stage, 4, TALLY_FORCE2, 3) \
    X(STENCIL_LEAVES, store_leaves, 3, TALLY_PLAQUETTE_S, 2)    \
    X(STENCIL_CLOVERS, add_clovers, 3, TALLY_ENERGY_S, 3)       \
    X(STENCIL_IMPROVED_CHARGE, improved_charge, 3, TALLY_IMPROVED_CHARGE, 1)

/* Those that exist in double arithmetic only. */
#define DOUBLE_STENCILS(X)                      \
    X(STENCIL_HEATBATH, heatbath_link, 1, 0, 0) \
    X(STENCIL_OUTER, add_outer_products, 4, 0, 0)

#define STENCIL_NAME(name, ...) name,
enum stencil { TOWER_STENCILS(STENCIL_NAME) STENCILS(STENCIL_NAME) DOUBLE_STENCILS(STENCIL_NAME) };

static inline const struct cover *cover_for(const struct layout *layout, enum stencil stencil)
{
    return stencil < STENCIL_LINK_PAIRS ? &layout->towers : &layout->tiles;
}

/* One stage of a low-storage integrator: X <- a Z + b X, U <- exp(X) U. */
struct stage_args {
    double a, b;
    const void *x_in; /* NULL in the first stage */
    void *x_out;      /* NULL in the last */
    /* With x_first, the error is error_z Z + error_x X + error_first x_first. */
    const void *x_first;
    double error_z, error_x, error_first;
};

struct action_args {
    double c1;
    double time_weight; /* of the spatial links' staples that extend in time */
    int open_slices[2]; /* where open boundaries double that weight, or -1 */
};

struct heatbath_args {
    double beta;
    uint64_t seed;
    uint32_t update; /* its number in the chain */
    bool overrelax;
    int mu, colour;
    int colours; /* 2, or 3 if an extent is odd */
};

enum { OUTER_BATCH = 8 };

struct outer_args {
    double weights[OUTER_BATCH];
    int count, hops;
    enum parity parity; /* of the sites that are added to */
    bool accumulates;   /* else the sum starts from zero */
};

struct stencil_job {
    enum stencil stencil;
    int first_tile, tile_count; /* in the stencil's cover */
    const void *links;
    const void *pairs;                    /* from STENCIL_LINK_PAIRS */
    const void *pair_force;               /* from STENCIL_PAIR_FORCE */
    const void *force;                    /* from STENCIL_RECTANGLE_FORCE */
    const void *vectors[OUTER_BATCH / 4]; /* one in each slot */
    void *out;
    void *own_force; /* from STENCIL_PAIR_FORCE too, and not read at the neighbours */
    void *leaves[2]; /* from STENCIL_LEAVES: the spatial planes and the temporal ones */
    double *tallies; /* TALLIES for slice_tiles of each slice; NULL if they are not wanted */
    struct action_args action;
    struct stage_args stage;
    struct heatbath_args heatbath;
    struct outer_args outer;
};

/* Combines the tiles' tallies, in a fixed order, into those of each time slice. */
struct tally_job {
    const double *tiles;
    double (*slices)[TALLIES];
};

/* Moves some slots of `count` sites between a field and a buffer of doubles: of each slot, as many
 * reals as both have room for. */
struct transfer_job {
    bool fills_field;
    void *field, *buffer;
    int64_t first; /* site, in natural order */
    int count, first_slot, slots;
    int slot_reals, buffer_reals;
};

struct packed_site {
    struct home home;
    int32_t place; /* in the buffer */
};

/* Copies the listed sites of a field of links or of the algebra to a buffer, or back. */
struct pack_job {
    bool fills_field;
    void *field, *buffer;
    const struct packed_site *sites;
    int count, slot_reals;
};

#endif
