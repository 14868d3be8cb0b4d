#include "lib/flow/flow.h"

#include <math.h>
#include <string.h>

static enum content content_of(int field)
{
    return field <= FLOW_PAIRS ? CONTENT_LINKS : CONTENT_ALGEBRA;
}

unsigned flow_needs(const struct flow_state *action, bool adaptive, bool improved_charge)
{
    const bool rectangles = action->c1 != 0;
    return 1U << FLOW_LINKS_A | 1U << FLOW_X |
           (adaptive ? 1U << FLOW_LINKS_B | 1U << FLOW_X_FIRST : 0) |
           (rectangles || improved_charge ? 1U << FLOW_PAIRS : 0) |
           (rectangles ? 1U << FLOW_PAIR_FORCE | 1U << FLOW_FORCE : 0);
}

struct lattice_shape flow_shape(const struct field *field, enum arithmetic arithmetic,
                                unsigned needs)
{
    struct lattice_shape shape = {.colors = field->colors,
                                  .arithmetic = arithmetic,
                                  .reach = needs & 1U << FLOW_PAIRS ? 2 : 1,
                                  .fields[CONTENT_LINKS] = 1};
    memcpy(shape.dims, field->dims, sizeof shape.dims);
    for (int i = 0; i < FLOW_FIELDS; i++)
        shape.fields[content_of(i)] += (needs & 1U << i) != 0;
    return shape;
}

struct opening {
    struct flow_space *space;
    void **links;
};

static bool fill_space(void *context, const struct lattice *lattice)
{
    const struct opening *opening = context;
    struct flow_space *space = opening->space;
    for (int i = 0; i < FLOW_FIELDS; i++)
        if (space->needs & 1U << i &&
            !(space->fields[i] = lattice_new_field(lattice, content_of(i))))
            return false;
    return (*opening->links = lattice_new_field(lattice, CONTENT_LINKS)) != NULL;
}

static void empty_space(void *context, const struct lattice *lattice)
{
    struct flow_space *space = ((const struct opening *)context)->space;
    for (int i = 0; i < FLOW_FIELDS; i++) {
        lattice_free_field(lattice, space->fields[i]);
        space->fields[i] = NULL;
    }
}

bool flow_space_open(struct flow_space *space, const struct settings *settings,
                     const struct backend *device, struct lattice_shape shape, unsigned needs,
                     void **links)
{
    *space = (struct flow_space){.needs = needs};
    return lattice_open(
        &space->lattice, settings, device, shape,
        (struct lattice_user){fill_space, empty_space, &(struct opening){space, links}});
}

bool flow_space_suits(const struct flow_space *space, const struct backend *device,
                      const struct field *field, unsigned needs)
{
    const struct lattice *lattice = &space->lattice;
    return lattice->device == device && lattice->shape.colors == field->colors &&
           space->needs == needs &&
           memcmp(lattice->shape.dims, field->dims, sizeof lattice->shape.dims) == 0;
}

void flow_space_close(struct flow_space *space)
{
    empty_space(&(struct opening){space, NULL}, &space->lattice);
    lattice_close(&space->lattice);
    *space = (struct flow_space){0};
}

void flow_pair_links(const struct flow *flow, const void *links)
{
    lattice_run(&flow->space->lattice,
                (struct stencil_job){.stencil = STENCIL_LINK_PAIRS,
                                     .links = links,
                                     .out = flow->space->fields[FLOW_PAIRS]});
}

/* Runs what must come before a stage's last stencil, and returns that one. */
static struct stencil_job prepare_force(struct flow *flow, const void *links)
{
    const struct lattice *lattice = &flow->space->lattice;
    void *const *fields = flow->space->fields;
    const struct flow_state *state = &flow->state;
    const bool open = flow->open_boundary;
    struct stencil_job job = {.stencil = STENCIL_WILSON_STAGE,
                              .links = links,
                              .pairs = fields[FLOW_PAIRS],
                              .pair_force = fields[FLOW_PAIR_FORCE],
                              .force = fields[FLOW_FORCE],
                              .own_force = fields[FLOW_FORCE],
                              .action = {state->c1,
                                         state->anisotropy * state->anisotropy,
                                         {open ? 0 : -1, open ? lattice->shape.dims[3] - 1 : -1}}};
    flow->evaluations++;
    if (state->c1 == 0)
        return job;
    flow_pair_links(flow, links);
    job.stencil = STENCIL_PAIR_FORCE;
    job.out = fields[FLOW_PAIR_FORCE];
    lattice_run(lattice, job);
    job.stencil = STENCIL_RECTANGLE_STAGE;
    if (!action_is_zeuthen(state))
        return job;
    job.stencil = STENCIL_RECTANGLE_FORCE;
    job.out = fields[FLOW_FORCE];
    lattice_run(lattice, job);
    job.stencil = STENCIL_ZEUTHEN_STAGE;
    return job;
}

static struct stencil_job stage_job(struct flow *flow, const struct scheme *scheme, int stage,
                                    double step, const void *links, void *out)
{
    void *const *fields = flow->space->fields;
    void *first_x = scheme == &adaptive_scheme ? fields[FLOW_X_FIRST] : fields[FLOW_X];
    struct stencil_job job = prepare_force(flow, links);
    job.out = out;
    scheme_stage(scheme, stage, &job.stage.a, &job.stage.b);
    job.stage.a *= step;
    job.stage.x_in = stage == 0 ? NULL : stage == 1 ? first_x : fields[FLOW_X];
    job.stage.x_out = stage == scheme->stages - 1 ? NULL : stage == 0 ? first_x : fields[FLOW_X];
    return job;
}

static void swap(void **a, void **b)
{
    void *was = *a;
    *a = *b;
    *b = was;
}

void flow_step(struct flow *flow, double step)
{
    void **spare = &flow->space->fields[FLOW_LINKS_A];
    for (int stage = 0; stage < fixed_scheme.stages; stage++) {
        lattice_run(&flow->space->lattice,
                    stage_job(flow, &fixed_scheme, stage, step, flow->links, *spare));
        swap(&flow->links, spare);
    }
}

/* The largest error of a link would let a weak field's E lose its digits. So the mean error also
 * counts, relative to how far the links move, until that is lost in rounding. */
static double error_of_step(const struct lattice *lattice, double step)
{
    const double relative_weight = 30;
    double largest2 = 0, error2 = 0, force2 = 0;
    for (int t = 0; t < lattice->shape.dims[3]; t++) {
        largest2 = fmax(largest2, lattice->slices[t][TALLY_LARGEST_ERROR2]);
        error2 += lattice->slices[t][TALLY_ERROR2];
        force2 += lattice->slices[t][TALLY_FORCE2];
    }
    const int *dims = lattice->shape.dims;
    const double lost = lattice->shape.arithmetic == ARITHMETIC_DOUBLE ? 1e-11 : 1e-3;
    const double rounding2 = 4.0 * dims[0] * dims[1] * dims[2] * dims[3] * lost * lost;
    const double relative = sqrt(error2 / (step * step * force2 + rounding2));
    /* The power makes both terms of third order in the step. */
    const double weighted = relative_weight * pow(relative, 1.5);
    return sqrt(largest2) > weighted ? sqrt(largest2) : weighted;
}

bool flow_try_step(struct flow *flow, double step, double tolerance, double *error)
{
    const struct lattice *lattice = &flow->space->lattice;
    void **spare = &flow->space->fields[FLOW_LINKS_A];
    const int last = adaptive_scheme.stages - 1;
    const void *links = flow->links;
    for (int stage = 0; stage < last; stage++) {
        lattice_run(lattice,
                    stage_job(flow, &adaptive_scheme, stage, step, links, spare[stage % 2]));
        links = spare[stage % 2];
    }
    struct stencil_job job = stage_job(flow, &adaptive_scheme, last, step, links, spare[last % 2]);
    double weights[3];
    scheme_error_weights(&adaptive_scheme, weights);
    job.stage.x_first = flow->space->fields[FLOW_X_FIRST];
    job.stage.error_z = weights[0] * step;
    job.stage.error_x = weights[1];
    job.stage.error_first = weights[2];
    lattice_run_counting(lattice, job);
    if (!lattice_tally(lattice))
        return false;
    *error = error_of_step(lattice, step);
    if (*error <= tolerance)
        swap(&flow->links, &spare[last % 2]);
    return true;
}
