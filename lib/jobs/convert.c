#include "lib/jobs/convert.h"

#include "lib/stream/filter.h"

static bool convert_field(void *context, struct passage *passage)
{
    struct pump pump;
    history_add(&passage->field.history, "%s", "");
    return filter_pump(context, passage, SITE_CONVERT, &pump) && pump_run(&pump);
}

bool convert_precision(const struct settings *settings)
{
    return filter_run(&(struct filter){.settings = settings,
                                       .writes_fields = true,
                                       .context = (void *)settings,
                                       .process = convert_field});
}
