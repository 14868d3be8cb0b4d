/* Steps of the gradient flow on a resident field, and the fields that they need to work in. */
#ifndef LIB_FLOW_FLOW_H
#define LIB_FLOW_FLOW_H

#include "lib/flow/action.h"
#include "lib/flow/scheme.h"
#include "lib/lattice/lattice.h"

enum flow_field {
    FLOW_LINKS_A, /* stages write to this and to the next in turn */
    FLOW_LINKS_B, /* only if adaptive: fixed steps may overwrite their start */
    FLOW_PAIRS,
    FLOW_X,
    FLOW_X_FIRST,
    FLOW_PAIR_FORCE,
    FLOW_FORCE,
    FLOW_FIELDS,
};

/* Everything but the links themselves, so that it can serve one field after another. */
struct flow_space {
    struct lattice lattice;
    unsigned needs; /* a bit for each enum flow_field */
    void *fields[FLOW_FIELDS];
};

unsigned flow_needs(const struct flow_state *action, bool adaptive, bool improved_charge);

struct lattice_shape flow_shape(const struct field *field, enum arithmetic arithmetic,
                                unsigned needs);

/* Also allocates one field of links. */
MUST_CHECK bool flow_space_open(struct flow_space *space, const struct settings *settings,
                                const struct backend *device, struct lattice_shape shape,
                                unsigned needs, void **links);
bool flow_space_suits(const struct flow_space *space, const struct backend *device,
                      const struct field *field, unsigned needs);
void flow_space_close(struct flow_space *space);

struct flow {
    struct flow_space *space;
    void *links; /* steps exchange it with the space's fields */
    struct flow_state state;
    bool open_boundary;
    int64_t evaluations; /* of the force */
};

/* One step of the fixed scheme. It does not wait, and leaves state.time to the caller. */
void flow_step(struct flow *flow, double step);

/* One step of the adaptive scheme, which is undone if its largest error is above `tolerance`. */
MUST_CHECK bool flow_try_step(struct flow *flow, double step, double tolerance, double *error);

/* Brings FLOW_PAIRS up to date with these links. */
void flow_pair_links(const struct flow *flow, const void *links);

#endif
