#include "lib/scale/scale.h"

#include "lib/scale/doubts.h"
#include "lib/scale/msdat.h"
#include "lib/scale/plot.h"
#include "lib/scale/read.h"
#include "lib/scale/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool prints_report(const struct scale_request *request)
{
    return !request->ms_dat &&
           (request->json || !request->plot || !is_standard_output(request->plot));
}

/* `--plot *.tsv` would take the first table for the plot's name. */
static void protect_tables(const struct settings *settings, const char *path)
{
    if (!path || is_standard_output(path))
        return;
    bool is_input = false;
    for (int i = 0; i < settings->input_count; i++) {
        const char *input = settings->inputs[i];
        is_input |= same_file(path, strcmp(input, "-") == 0 ? "/dev/stdin" : input);
    }
    if (is_input || holds_table(path))
        usage_error("%s is %s, and is not replaced; name another file", path,
                    is_input ? "an input" : "a flow table");
}

static void check_destinations(const struct settings *settings, const struct scale_request *request)
{
    const char *const texts[] = {request->plot, prints_report(request) ? "-" : NULL};
    check_outputs(settings, false, texts, COUNT_OF(texts));
    const char *ending = request->plot ? strrchr(request->plot, '.') : NULL;
    if (ending && choice_index("png|pdf|jpg|jpeg|eps|ps", ending + 1) >= 0)
        usage_error("--plot writes SVG, not %s", ending + 1);
    protect_tables(settings, request->plot);
    protect_tables(settings, request->ms_dat);
    if (request->ms_dat && is_standard_output(request->ms_dat) && isatty(STDOUT_FILENO))
        usage_error("will not write a .ms.dat file to the terminal; name a file or use a pipe");
}

/* Commits the text, or abandons the output if there is none. Frees both. */
static bool deliver(struct output *output, char *text)
{
    const bool written = output && text && output_write(output, text, strlen(text));
    free(text);
    if (output && !written)
        output_abandon(output, NULL);
    return written && output_commit(output);
}

static bool gather(struct ensemble *ensemble, const struct settings *settings,
                   const struct scale_request *request)
{
    const struct columns_wanted wanted = {request->ms_dat != NULL, request->improved};
    for (int i = 0; i < settings->input_count; i++)
        if (!ensemble_read(ensemble, settings->inputs[i], wanted))
            return false;
    if (!ensemble_arrange(ensemble, &request->arrangement))
        return false;
    for (size_t i = 0; i < ensemble->count; i++)
        if (starts_replica(ensemble, i))
            detail("%s%s starts with configuration %" PRId64,
                   ensemble->members[i].replica[0] ? "replica " : "the ensemble",
                   ensemble->members[i].replica, ensemble->members[i].number);
    return true;
}

static bool run_analysis(struct ensemble *ensemble, const struct settings *settings,
                         const struct scale_request *request)
{
    /* A plot that cannot be written should show before the flow in the pipe has taken hours. */
    struct output *plot = request->plot ? output_open_text(request->plot) : NULL;
    if (request->plot && !plot)
        return false;
    const char *charge = request->improved ? "Q_imp" : "Q";
    struct analysis analysis = {0};
    bool done =
        gather(ensemble, settings, request) && analyse(&analysis, ensemble, &request->analysis);
    if (done)
        raise_doubts(&analysis);
    if (done && prints_report(request))
        done = deliver(output_open(NULL), report_of(&analysis, charge, request->json));
    if (plot)
        done = deliver(plot, done ? plot_of(&analysis, charge) : NULL);
    for (int i = 0; done && i < analysis.warning_count; i++)
        note("%s", analysis.warnings[i]);
    analysis_free(&analysis);
    return done;
}

bool scale_run(const struct settings *settings, const struct scale_request *request)
{
    check_destinations(settings, request);
    struct ensemble ensemble = {0};
    const bool done = request->ms_dat ? gather(&ensemble, settings, request) &&
                                            msdat_export(&ensemble, request->ms_dat)
                                      : run_analysis(&ensemble, settings, request);
    ensemble_free(&ensemble);
    return done;
}
