#include "lib/measure/conditions.h"

#include <stdlib.h>

bool choose_margin(const struct lattice *lattice, int asked, int *margin)
{
    const int slices = lattice->plan.dims[3];
    *margin = asked >= 0 ? asked : (slices + 3) / 4 - (slices < 3);
    return 2 * (int64_t)*margin < slices ||
           fail("--margin %d leaves none of the %d time slices", asked, slices);
}

/* "qcd-smear 1.0 --method ape --alpha 0.5 --to single" gives "method:ape/alpha:0.5". The options
 * that say only how the field was stored come last. */
static void append_options(char **word, const char *step)
{
    char *copy = copy_of(step), *rest = strstr(copy, " --");
    const char *before = "";
    for (const char *token; (token = strsep(&rest, " \t\n\""));) {
        if (choice_index("--format|--rows|--force|--to", token) >= 0)
            break;
        if (strncmp(token, "--", 2) == 0) {
            append(word, "%s%s", before, token + 2);
            before = "/";
        } else if (*token) {
            append(word, ":%s", token);
        }
    }
    free(copy);
}

/* Smearing clears the flow time, so the flows before it are named too. */
static void append_smearing(char **words, const struct history *history)
{
    int end = history->count;
    while (end > 0 && !step_is_of(history->steps[end - 1], "qcd-smear"))
        end--;
    const char *before = " smearing=";
    for (int i = 0; i < end; i++) {
        const char *step = history->steps[i];
        if (!step_is_of(step, "qcd-smear") && !step_is_of(step, "qcd-wflow"))
            continue;
        append(words, "%s", before);
        append_options(words, step);
        before = "+";
    }
}

char *measuring_conditions(const struct gauge_field *gauge, int margin)
{
    char *words = gauge->open_boundary ? formatted("boundary=open margin=%d", margin)
                                       : copy_of("boundary=periodic");
    append_smearing(&words, &gauge->stream->field.history);
    if (gauge->settings->read.ignores_checksum)
        append(&words, " checksum=ignored");
    return words;
}
