#include "lib/jobs/convert.h"

#include "lib/stream/filter.h"

static bool convert_field(void *context, struct passage *passage)
{
    struct pump pump;
    if (!filter_pump(context, passage, SITE_CONVERT, &pump))
        return false;
    history_add(&passage->field.history, "--to %s",
                choice_name(PRECISION_NAMES, passage->field.encoding).text);
    return pump_run(&pump);
}

bool convert_precision(const struct settings *settings)
{
    return filter_run(&(struct filter){.settings = settings,
                                       .writes_fields = true,
                                       .context = (void *)settings,
                                       .process = convert_field});
}
