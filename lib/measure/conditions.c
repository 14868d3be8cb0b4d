#include "lib/measure/conditions.h"

#include "lib/measure/loops.h"

#include <math.h>
#include <stdlib.h>

bool choose_margin(const struct lattice *lattice, int asked, int *margin)
{
    const int slices = lattice->plan.dims[3];
    *margin = asked >= 0 ? asked : (slices + 3) / 4 - (slices < 3);
    return 2 * (int64_t)*margin < slices ||
           fail("--margin %d leaves none of the %d time slices", asked, slices);
}

bool check_phases(const struct lattice_plan *plan, double plaquette)
{
    const double random_spread = 0.5 / sqrt(6 * lattice_sites(plan));
    return plan->colors != 2 || plaquette >= -fmax(0.05, 5 * random_spread) ||
           fail("the mean plaquette is %.3f, as when staggered phases are folded into the links; "
                "take them out in the program that wrote them",
                plaquette);
}

bool check_phases_of(const struct gauge_field *gauge)
{
    const struct lattice_plan *plan = &gauge->lattice->plan;
    const struct bulk whole = whole_field(gauge);
    struct plaquettes means;
    return plan->colors != 2 ||
           (measure_plaquettes(&whole, 0, &means) && check_phases(plan, means.all));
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
