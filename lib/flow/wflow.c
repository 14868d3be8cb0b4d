#include "lib/flow/wflow.h"

#include "lib/base/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct wflow {
    const struct settings *settings;
    struct wflow_request request;
    struct tables tables;
};

static bool plan_flow(const void *context, const struct field *field, struct lattice_plan *plan,
                      double *stages)
{
    const struct wflow_request *request = &((const struct wflow *)context)->request;
    const struct course *course = &request->course;
    struct flow_state action;
    if (!action_resolve(&request->action, &field->history.flow, &action) ||
        !course_check(course, &action))
        return false;
    plan->arithmetic = request->arithmetic;
    flow_plan(plan, &action, course->step == 0, course->improved);
    *stages = (action.c1 != 0 ? 3 : 1) * course_evaluations(course, &action, field->dims);
    return true;
}

/* As options, or as a table's "name=value". */
static char *parameters_of(const struct wflow *wflow, const struct flow_state *action, bool options)
{
    const struct course *course = &wflow->request.course;
    const char *dashes = options ? "--" : "", *equals = options ? " " : "=";
    const bool custom = choice_index(ACTION_NAMES, action->action) < 0;
    char *text = NULL;
    if (!options || !custom)
        append(&text, "%saction%s%s ", dashes, equals, action->action);
    if (!options || custom)
        append(&text, "%sc1%s%s ", dashes, equals, exact_number(action->c1).text);
    append(&text, "%sanisotropy%s%s ", dashes, equals, exact_number(action->anisotropy).text);
    append(&text, "%s%s%s%s ", dashes, course->step > 0 ? "step" : "tol", equals,
           exact_number(course->step > 0 ? course->step : course->tolerance).text);
    if (course->every > 0)
        append(&text, "%severy%s%s ", dashes, equals, exact_number(course->every).text);
    append(&text, "%sprecision%s%s", dashes, equals,
           choice_name(ARITHMETIC_NAMES, wflow->request.arithmetic).text);
    return text;
}

static bool begin_tables(struct wflow *wflow, const struct gauge_field *gauge,
                         const struct trajectory *trajectory)
{
    char *parameters = parameters_of(wflow, &trajectory->flow->state, false);
    const bool begun = tables_begin_field(&wflow->tables, gauge, trajectory->margin, parameters);
    free(parameters);
    return begun;
}

static bool write_field(const struct wflow *wflow, const struct gauge_field *gauge,
                        const struct flow *flow)
{
    const struct course *course = &wflow->request.course;
    struct field *field = &gauge->stream->field;
    char *parameters = parameters_of(wflow, &flow->state, true);
    if (wflow->request.action.restart)
        append(&parameters, " --restart");
    if (course->until == UNTIL_TIME)
        history_add(&field->history, "--time %s %s", exact_number(course->duration).text,
                    parameters);
    else
        history_add(
            &field->history, "--until %s --ref %s %s", choice_name(UNTIL_NAMES, course->until).text,
            exact_number(scale_reference(course->reference, field->colors)).text, parameters);
    free(parameters);
    field->history.flow = flow->state;
    return write_gauge_field(gauge);
}

static bool flow_field(void *context, struct gauge_field *gauge)
{
    struct wflow *wflow = context;
    const struct stream_field *current = gauge->stream;
    struct flow flow = {gauge->lattice, gauge->fields, .open_boundary = gauge->open_boundary};
    if (!action_resolve(&wflow->request.action, &current->field.history.flow, &flow.state))
        return false;
    struct trajectory trajectory;
    const double start = seconds_now();
    const bool flowed = trajectory_open(&trajectory, &wflow->request.course, &flow, &wflow->tables,
                                        current->name) &&
                        begin_tables(wflow, gauge, &trajectory) && trajectory_run(&trajectory);
    if (flowed)
        detail("%s: flowed on %s to t = %g in %" PRId64 " steps, %" PRId64
               " force evaluations and %.3f s",
               current->name, flow.lattice->device->name, flow.state.time, trajectory.steps,
               flow.evaluations, seconds_now() - start);
    return trajectory_close(&trajectory, flowed && write_field(wflow, gauge, &flow));
}

bool wflow_run(const struct settings *settings, const struct wflow_request *request)
{
    struct wflow wflow = {settings, .request = *request};
    const struct operation operation = {.settings = settings,
                                        .writes_fields = settings->writes_fields,
                                        .context = &wflow,
                                        .plan = plan_flow,
                                        .operate = flow_field};
    const bool flowed = tables_open(&wflow.tables, request->tables, request->course.improved,
                                    request->course.polyakov) &&
                        operate_on_inputs(&operation);
    /* The fields that --out-dir has written stay, so their measurements should too. */
    return tables_close(&wflow.tables, flowed, settings->out_dir != NULL);
}
