/* Steps of the gradient flow on a resident field. */
#ifndef LIB_FLOW_FLOW_H
#define LIB_FLOW_FLOW_H

#include "lib/flow/action.h"
#include "lib/flow/scheme.h"
#include "lib/resident/driver.h"

enum flow_field {
    FLOW_LINKS_A = LINKS + 1, /* stages write to this and to the next in turn */
    FLOW_LINKS_B,             /* only if adaptive: fixed steps may overwrite their start */
    FLOW_PAIRS,
    FLOW_X,
    FLOW_X_FIRST,
    FLOW_PAIR_FORCE,
    FLOW_FORCE,
};

/* Adds the fields that such a flow and its measurements need. */
void flow_plan(struct lattice_plan *plan, const struct flow_state *action, bool adaptive,
               bool improved_charge);

struct flow {
    struct lattice *lattice;
    struct lattice_field *fields;
    bool open_boundary;
    struct flow_state state;
    int64_t evaluations; /* of the force */
};

/* One step of the fixed scheme. It does not wait, and leaves state.time to the caller. */
void flow_step(struct flow *flow, double step);

/* One step of the adaptive scheme, which is undone if its largest error is above `tolerance`. */
MUST_CHECK bool flow_try_step(struct flow *flow, double step, double tolerance, double *error);

#endif
