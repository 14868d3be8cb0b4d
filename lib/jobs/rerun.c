#include "lib/jobs/rerun.h"

#include "lib/format/reader.h"

struct rerun {
    const struct chain *request;
    struct chain chain;
    bool holds; /* for the fields so far */
};

static bool continue_from(void *context, struct reader *reader, const struct field *field,
                          bool whole)
{
    struct rerun *rerun = context;
    (void)reader;
    history_free(&rerun->chain.earlier);
    rerun->chain = *rerun->request;
    return rerun->holds = whole && chain_continue(&rerun->chain, field);
}

/* Those of the last step, if that is this tool's. */
static const char *last_parameters(const struct history *history)
{
    const char *step = history->count > 0 ? history->steps[history->count - 1] : "";
    const char *parameters = step_is_of(step, tool_name) ? strstr(step, " --") : NULL;
    return parameters ? parameters : "";
}

static bool is_generated(void *context, struct reader *reader, const struct field *field,
                         bool whole)
{
    struct rerun *rerun = context;
    const struct chain *chain = &rerun->chain;
    const int64_t number = field->history.number, first = chain_number(chain, 0);
    (void)reader;
    if (!whole || !field->history.has_number || number < first ||
        number > chain_number(chain, chain->count - 1) || (number - first) % chain->separation != 0)
        return rerun->holds = false;
    struct history planned = chain_history(chain, (int)number);
    const char *wanted = last_parameters(&planned), *stated = last_parameters(&field->history);
    const size_t length = strlen(wanted); /* the options of the format come after */
    rerun->holds = strncmp(stated, wanted, length) == 0 && strchr(" ", stated[length]);
    history_free(&planned);
    return rerun->holds;
}

bool chain_repeats_output(const struct settings *settings, const struct chain *request)
{
    const char *start = request->start_file;
    if (!settings->output || !is_regular_file(settings->output) ||
        (start && (strcmp(start, "-") == 0 || !is_regular_file(start))))
        return false;
    struct rerun rerun = {request, *request, true};
    const bool repeats = (!start || read_headers(start, settings->read, continue_from, &rerun)) &&
                         rerun.holds && chain_complete(&rerun.chain) &&
                         read_headers(settings->output, settings->read, is_generated, &rerun) &&
                         rerun.holds;
    forget_failure();
    history_free(&rerun.chain.earlier);
    return repeats;
}
