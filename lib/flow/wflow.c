#include "lib/flow/wflow.h"

#include "lib/base/progress.h"
#include "lib/lattice/links.h"
#include "lib/stream/filter.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct wflow {
    struct settings settings;
    struct wflow_request request;
    struct tables tables;
    struct flow_space space;
    double cpu_seconds; /* that the fields so far would have taken there */
};

static double cpu_seconds(const struct wflow *wflow, const struct lattice_shape *shape,
                          const struct flow_state *action)
{
    /* Rectangles cost three stages, and a measurement follows every few. */
    const double stages = (action->c1 != 0 ? 3 : 1) + (tables_wanted(&wflow->tables) ? 0.2 : 0);
    return stages * cpu_stage_seconds(&wflow->settings, shape) *
           course_evaluations(&wflow->request.course, action, shape->dims);
}

static bool place_flow(struct wflow *wflow, const struct stream_field *current, struct flow *flow)
{
    const struct course *course = &wflow->request.course;
    const unsigned needs = flow_needs(&flow->state, course->step == 0, course->improved);
    const struct lattice_shape shape =
        flow_shape(&current->field, wflow->request.arithmetic, needs);
    const double seconds = cpu_seconds(wflow, &shape, &flow->state);
    wflow->cpu_seconds += seconds;
    const struct backend *device =
        device_for(&wflow->settings.resources, wflow->cpu_seconds + seconds * current->inputs_left);
    if (!device)
        return false;

    /* The space of the field before serves again if it can, even while that field is in it. */
    struct flow_space *space = flow->space = &wflow->space;
    if (flow_space_suits(space, device, &current->field, needs) &&
        (flow->links = lattice_new_field(&space->lattice, CONTENT_LINKS)))
        return true;
    filter_await_earlier(current);
    flow_space_close(space);
    return flow_space_open(space, &wflow->settings, device, shape, needs, &flow->links);
}

static bool load(void *context, struct stream_field *current, bool *overlap)
{
    struct wflow *wflow = context;
    struct flow *flow = current->loaded = must(calloc(1, sizeof *flow));
    if (!require_four_matrices(&current->field, "a gauge field") ||
        !action_resolve(&wflow->request.action, &current->field.history.flow, &flow->state) ||
        !course_check(&wflow->request.course, &flow->state) || !place_flow(wflow, current, flow))
        return false;
    const struct lattice *lattice = &flow->space->lattice;
    *overlap = lattice->device->is_gpu && !wflow->settings.resources.distributed;
    if (!links_read(lattice, flow->links, current->in, &flow->open_boundary))
        return false;
    const char *stated = current->field.unsupported_boundary;
    if (stated && !(flow->open_boundary && strcmp(stated, BOUNDARY_OPEN_IN_TIME) == 0))
        return fail("its header says that the boundaries are %s; only periodic ones, and open ones "
                    "with zero links, can be flowed",
                    stated);
    return true;
}

static void unload(void *context, struct stream_field *current)
{
    (void)context;
    struct flow *flow = current->loaded;
    if (flow && flow->links)
        lattice_free_field(&flow->space->lattice, flow->links);
    free(flow);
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

static bool begin_tables(struct wflow *wflow, const struct stream_field *current,
                         const struct trajectory *trajectory)
{
    char *parameters = parameters_of(wflow, &trajectory->flow->state, false);
    append(&parameters, " boundary=%s", trajectory->flow->open_boundary ? "open" : "periodic");
    if (trajectory->flow->open_boundary)
        append(&parameters, " margin=%d", trajectory->margin);
    if (wflow->settings.read.ignores_checksum)
        append(&parameters, " checksum=ignored");
    const bool begun = tables_begin_field(&wflow->tables, &current->field, current->name,
                                          current->place, parameters);
    free(parameters);
    return begun;
}

static bool write_field(struct wflow *wflow, struct stream_field *current, const struct flow *flow)
{
    const struct course *course = &wflow->request.course;
    struct field *field = &current->field;
    char *parameters = parameters_of(wflow, &flow->state, true);
    if (wflow->request.action.restart)
        append(&parameters, " --restart");
    if (course->until == UNTIL_TIME)
        history_add(&field->history, "--time %s %s", exact_number(course->duration).text,
                    parameters);
    else
        history_add(&field->history, "--until %s --ref %s %s",
                    choice_name(UNTIL_NAMES, course->until).text,
                    exact_number(course_reference(course, field->colors)).text, parameters);
    free(parameters);
    field->history.flow = flow->state;
    field->links = true;
    field->change = CHANGED_VALUES;
    apply_precision(&wflow->settings, field);
    return links_write(&flow->space->lattice, flow->links, field, current->out);
}

static bool process(void *context, struct stream_field *current)
{
    struct wflow *wflow = context;
    struct flow *flow = current->loaded;
    struct trajectory trajectory;
    const double start = seconds_now();
    bool flowed =
        trajectory_open(&trajectory, &wflow->request.course, flow, &wflow->tables, current->name) &&
        begin_tables(wflow, current, &trajectory) && trajectory_run(&trajectory);
    if (flowed)
        detail("%s: flowed on %s to t = %g in %" PRId64 " steps, %" PRId64
               " force evaluations and %.3f s",
               current->name, flow->space->lattice.device->name, flow->state.time, trajectory.steps,
               flow->evaluations, seconds_now() - start);
    flowed = flowed && (!current->out || write_field(wflow, current, flow));
    return trajectory_close(&trajectory, flowed);
}

bool wflow_run(const struct settings *settings, const struct wflow_request *request)
{
    static struct wflow wflow; /* after a failure the reading thread may still use it */
    wflow = (struct wflow){.settings = *settings, .request = *request};
    bool table_takes_stdout = false;
    for (int i = 0; i < TABLES; i++)
        table_takes_stdout |= request->tables[i] && is_standard_output(request->tables[i]);
    const struct filter filter = {.settings = &wflow.settings,
                                  .writes_fields =
                                      !table_takes_stdout || settings->output || settings->out_dir,
                                  .context = &wflow,
                                  .process = process,
                                  .load = load,
                                  .unload = unload};
    check_outputs(settings, filter.writes_fields, request->tables, TABLES);
    /* A table may be meant for that directory. */
    const bool flowed = (!settings->out_dir || make_directory(settings->out_dir)) &&
                        tables_open(&wflow.tables, request->tables, request->course.improved) &&
                        filter_run(&filter);
    /* The fields that --out-dir has written stay, so their measurements should too. */
    return tables_close(&wflow.tables, flowed, settings->out_dir != NULL);
}
