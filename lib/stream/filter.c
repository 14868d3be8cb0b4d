/* The reading side turns the inputs into events, and the writing side handles them. For a tool
 * that loads whole fields the two are separate threads; otherwise posting an event handles it. */
#include "lib/stream/filter.h"

#include "lib/base/progress.h"
#include "lib/format/metadata.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum event_kind { EVENT_FIELD, EVENT_TRAILER, EVENT_INPUT_DONE, EVENT_INPUT_FAILED, EVENT_END };

struct event {
    enum event_kind kind;
    int input;
    struct passage *passage;
    struct records trailer;
    struct failure failure;
    struct event *next;
};

struct filter_run {
    const struct filter *filter;
    int64_t places;

    struct writer writer;
    bool skipping_trailer, stopped;
    int failed_input, failures;
    int *failed_inputs;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct event *queue, **queue_end;
    int fields_loaded;
    bool overlap;
};

static const char *name_of(const struct filter_run *run, int input)
{
    return input_name(run->filter->settings->inputs[input]);
}

static bool open_in_out_dir(struct filter_run *run, int input)
{
    const struct settings *settings = run->filter->settings;
    char *path = path_in_out_dir(settings, settings->inputs[input]);
    const bool opened = writer_open(&run->writer, path, settings->lfn);
    free(path);
    return opened;
}

static bool close_in_out_dir(struct filter_run *run, int input)
{
    const struct filter *filter = run->filter;
    const bool is_last = input == filter->settings->input_count - 1;
    if (filter->conclude && !filter->conclude(filter->context, &run->writer, is_last))
        return fail_in(name_of(run, input));
    return writer_close(&run->writer, true);
}

static bool handle_field(struct filter_run *run, const struct event *event)
{
    const struct filter *filter = run->filter;
    struct passage *passage = event->passage;
    if (filter->writes_fields && !run->writer.output && !open_in_out_dir(run, event->input))
        return false;
    passage->out = filter->writes_fields ? &run->writer : NULL;
    const bool processed =
        filter->process(filter->context, passage) ||
        (filter->load ? fail_in(passage->name) : reader_fail(passage->source.reader));
    run->skipping_trailer = passage->skipped;
    return processed;
}

static bool handle_event(struct filter_run *run, struct event *event)
{
    switch (event->kind) {
    case EVENT_FIELD:
        return handle_field(run, event);
    case EVENT_TRAILER:
        return !run->filter->writes_fields || run->skipping_trailer ||
               writer_put_trailer(&run->writer, &event->trailer);
    case EVENT_INPUT_DONE:
        return !run->filter->settings->out_dir || close_in_out_dir(run, event->input);
    default:
        return fail_with(&event->failure);
    }
}

static void handle_failure(struct filter_run *run, int input)
{
    const struct filter *filter = run->filter;
    run->failed_input = input;
    run->stopped = !filter->keeps_going && !filter->settings->out_dir;
    if (run->stopped)
        return;
    report_failure();
    if (filter->on_failure)
        filter->on_failure(filter->context, name_of(run, input));
    writer_close(&run->writer, false);
    if (run->failures == 0 || run->failed_inputs[run->failures - 1] != input)
        run->failed_inputs[run->failures++] = input;
}

/* A message has a limited length, so a long list takes several. The last is left to be reported. */
static void list_failures(const struct filter_run *run)
{
    const int inputs = run->filter->settings->input_count;
    record_failure("%d of %d inputs failed: %s", run->failures, inputs,
                   name_of(run, run->failed_inputs[0]));
    for (int i = 1; i < run->failures; i++) {
        const struct failure line = last_failure();
        const char *name = name_of(run, run->failed_inputs[i]);
        if (strlen(line.text) + strlen(", ") + strlen(name) < sizeof line.text) {
            record_failure("%s, %s", line.text, name);
        } else {
            report_failure();
            record_failure("also failed: %s", name);
        }
    }
    if (inputs == 1)
        forget_failure();
}

static void drop_passage(struct filter_run *run, struct passage *passage)
{
    if (run->filter->load)
        run->filter->unload(run->filter->context, passage);
    field_free(&passage->field);
    free(passage);
}

/* False once the event's input has failed. */
static bool consume(struct filter_run *run, struct event *event)
{
    if (event->input != run->failed_input && !handle_event(run, event)) {
        handle_failure(run, event->input);
        if (event->kind == EVENT_FIELD && event->passage->only_this_failed)
            run->failed_input = -1;
    }
    records_free(&event->trailer);
    return event->input != run->failed_input;
}

static bool post(struct filter_run *run, struct event event)
{
    if (!run->filter->load)
        return event.kind == EVENT_END || consume(run, &event);
    pthread_mutex_lock(&run->lock);
    *run->queue_end = memcpy(must(malloc(sizeof event)), &event, sizeof event);
    run->queue_end = &(*run->queue_end)->next;
    run->fields_loaded += event.kind == EVENT_FIELD;
    pthread_cond_broadcast(&run->changed);
    pthread_mutex_unlock(&run->lock);
    return true;
}

static void await_loaded_below(struct filter_run *run, int fields)
{
    pthread_mutex_lock(&run->lock);
    while (run->fields_loaded >= fields)
        pthread_cond_wait(&run->changed, &run->lock);
    pthread_mutex_unlock(&run->lock);
}

void filter_await_earlier(const struct passage *passage)
{
    await_loaded_below(passage->run, 1);
}

/* NEXT_END also when the writing side has given the input up. */
static enum next read_field(struct filter_run *run, struct reader *reader, int input)
{
    const struct filter *filter = run->filter;
    struct passage *passage = must(calloc(1, sizeof *passage));
    enum next next = reader_next(reader, &passage->field);
    passage->source = source_of(reader, &passage->field);
    passage->name = reader->input.name;
    passage->place = run->places;
    passage->inputs_left = filter->settings->input_count - 1 - input;
    passage->run = run;
    run->places += next == NEXT_FOUND;

    if (next == NEXT_FOUND && filter->load) {
        await_loaded_below(run, run->overlap ? 2 : 1);
        if (!filter->load(filter->context, passage, &run->overlap) && !reader_fail(reader))
            next = NEXT_FAILED;
    }
    const bool handed_over = next == NEXT_FOUND && filter->load;
    if (next == NEXT_FOUND && !post(run, (struct event){EVENT_FIELD, input, .passage = passage}))
        next = NEXT_END;
    if (!handed_over)
        drop_passage(run, passage);
    if (next != NEXT_FOUND)
        return next;

    struct field late = {0};
    const bool finished = reader_finish(reader, &late);
    field_free(&late);
    if (!finished)
        return NEXT_FAILED;
    const struct event trailer = {EVENT_TRAILER, input, .trailer = reader->trailer};
    reader->trailer = (struct records){0};
    return post(run, trailer) ? NEXT_FOUND : NEXT_END;
}

/* -1 if it has none, or cannot be read twice. */
static int64_t first_number(const struct settings *settings, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    struct reader reader;
    struct field field = {0};
    int64_t number = 0;
    const bool found = reader_open(&reader, path, second_input_options(settings)) &&
                       reader_next(&reader, &field) == NEXT_FOUND &&
                       metadata_number(&field, &number);
    field_free(&field);
    reader_close(&reader);
    return found ? number : -1;
}

/* Some programs store 0 or 1 in every file that they write. */
static bool numbers_are_placeholders(const struct settings *settings)
{
    const int64_t number =
        settings->input_count > 1 ? first_number(settings, settings->inputs[0]) : -1;
    return (number == 0 || number == 1) && number == first_number(settings, settings->inputs[1]);
}

static void read_inputs(struct filter_run *run)
{
    const struct filter *filter = run->filter;
    struct read_options options = filter->settings->read;
    options.lists_records_only = !filter->writes_fields;
    if (options.number_source == NUMBER_AUTO && numbers_are_placeholders(filter->settings))
        options.number_source = NUMBER_FROM_NAME;
    const bool keeps_going = filter->keeps_going || filter->settings->out_dir;
    for (int input = 0; input < filter->settings->input_count; input++) {
        struct reader reader;
        enum next next = reader_open(&reader, filter->settings->inputs[input], options)
                             ? NEXT_FOUND
                             : NEXT_FAILED;
        while (next == NEXT_FOUND)
            next = read_field(run, &reader, input);
        reader_close(&reader);
        const bool sound = next == NEXT_END;
        const bool handled = post(run, (struct event){sound ? EVENT_INPUT_DONE : EVENT_INPUT_FAILED,
                                                      input, .failure = last_failure()});
        if (!keeps_going && !(sound && handled))
            break;
    }
    post(run, (struct event){.kind = EVENT_END});
}

static void *read_in_background(void *argument)
{
    struct filter_run *run = argument;
    progress_hide();
    omp_set_num_threads(run->filter->settings->resources.threads);
    read_inputs(run);
    pump_release_buffers();
    return NULL;
}

static struct event *take_event(struct filter_run *run)
{
    pthread_mutex_lock(&run->lock);
    while (!run->queue)
        pthread_cond_wait(&run->changed, &run->lock);
    struct event *event = run->queue;
    run->queue = event->next;
    if (!run->queue)
        run->queue_end = &run->queue;
    pthread_mutex_unlock(&run->lock);
    return event;
}

/* After a failure the reading thread is left behind, since it may be waiting on a pipe. */
static void run_in_two_threads(struct filter_run *run)
{
    pthread_t reading;
    if (pthread_create(&reading, NULL, read_in_background, run) != 0)
        must(NULL);
    for (bool ended = false; !ended && !run->stopped;) {
        struct event *event = take_event(run);
        ended = event->kind == EVENT_END;
        if (!ended)
            consume(run, event);
        if (event->kind == EVENT_FIELD && !run->stopped) {
            drop_passage(run, event->passage);
            pthread_mutex_lock(&run->lock);
            run->fields_loaded--;
            pthread_cond_broadcast(&run->changed);
            pthread_mutex_unlock(&run->lock);
        }
        free(event);
    }
    if (!run->stopped)
        pthread_join(reading, NULL);
}

static bool prepare_output(struct filter_run *run)
{
    const struct settings *settings = run->filter->settings;
    if (!run->filter->writes_fields)
        return true;
    return settings->out_dir ? make_directory(settings->out_dir)
                             : writer_open(&run->writer, settings->output, settings->lfn);
}

bool filter_run(const struct filter *filter)
{
    /* These may outlive this call, with the reading thread. */
    static struct filter copy;
    static struct filter_run run;
    copy = *filter;
    run = (struct filter_run){.filter = &copy,
                              .failed_input = -1,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER,
                              .queue_end = &run.queue};
    if (!prepare_output(&run))
        return false;
    run.failed_inputs = must(calloc((size_t)filter->settings->input_count + 1, sizeof(int)));
    if (filter->load)
        run_in_two_threads(&run);
    else
        read_inputs(&run);

    bool succeeded = !run.stopped && run.failures == 0;
    if (run.failures > 0)
        list_failures(&run);
    free(run.failed_inputs);
    if (succeeded && filter->conclude && !filter->settings->out_dir)
        succeeded = filter->conclude(filter->context, &run.writer, true);
    return writer_close(&run.writer, succeeded);
}

bool filter_pump(const struct settings *settings, struct passage *passage, enum site_op op,
                 struct pump *pump)
{
    *pump = (struct pump){.settings = settings,
                          .device = device_for(&settings->resources, 0),
                          .field = &passage->field,
                          .in = passage->source,
                          .out = passage->out,
                          .job.op = op};
    apply_precision(settings, &passage->field);
    return pump->device != NULL;
}
