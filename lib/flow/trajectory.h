/* Takes one field along the flow: chooses the steps, measures, and decides when to stop. */
#ifndef LIB_FLOW_TRAJECTORY_H
#define LIB_FLOW_TRAJECTORY_H

#include "lib/flow/adaptive.h"
#include "lib/flow/table.h"

#define UNTIL_NAMES "t0|w0"
enum until { UNTIL_T0, UNTIL_W0, UNTIL_TIME };

struct course {
    enum until until;
    double duration;  /* with UNTIL_TIME */
    double reference; /* of t^2 E and W; 0 for the group's usual one */
    double step;      /* 0 for adaptive steps */
    double tolerance;
    double every; /* 0 for a row at each step */
    int margin;   /* slices left out at each open boundary; -1 for a quarter of them */
    bool improved, polyakov;
};

struct trajectory {
    const struct course *course;
    struct flow *flow;
    struct tables *tables;
    const char *name;

    int margin;
    double start, end;
    struct adaptive adaptive;
    int64_t steps;
    struct series series;
    struct slice_sums *slices;
};

/* Whether the course can be taken with this action, before any work is done. */
MUST_CHECK bool course_check(const struct course *course, const struct flow_state *action);

/* About how often the force will be evaluated. */
double course_evaluations(const struct course *course, const struct flow_state *action,
                          const int dims[4]);

/* Checks the field, and measures it if a table or the course needs that. Follow with
 * trajectory_close, whatever happens. */
MUST_CHECK bool trajectory_open(struct trajectory *trajectory, const struct course *course,
                                struct flow *flow, struct tables *tables, const char *name);

MUST_CHECK bool trajectory_run(struct trajectory *trajectory);

/* Writes the last rows. That may take the field further, so it must have been saved by now. */
bool trajectory_close(struct trajectory *trajectory, bool succeeded);

#endif
