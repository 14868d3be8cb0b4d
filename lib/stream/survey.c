#include "lib/stream/survey.h"

#include <string.h>

bool survey_open(struct survey *survey, const struct field *field, const struct backend *device)
{
    *survey = (struct survey){.device = device, .field = field};
    if (!field_has_four_matrices(field) || field->colors > 3)
        return true;
    survey->slice_sites = field->sites / field->dims[3];
    const size_t bytes =
        3 * (size_t)survey->slice_sites * SITE_BYTES(ENCODING_NATIVE, field->reals);
    if (survey->slice_sites <= INT32_MAX && device_may_hold(device, (double)bytes))
        survey->slices = device->allocate(MEMORY_DEVICE, bytes);
    return survey->slices || fail_memory(device, "the plaquette", (double)bytes);
}

static double *slice_at(const struct survey *survey, int64_t t)
{
    const int64_t place = t % survey->field->dims[3] == 0 ? 0 : 1 + t % 2;
    return survey->slices + place * survey->slice_sites * survey->field->reals;
}

void survey_add(double totals[SURVEY_VALUES], const double part[SURVEY_VALUES])
{
    for (int k = 0; k < SURVEY_DISTANCE; k++)
        totals[k] += part[k];
    for (int k = SURVEY_DISTANCE; k < SURVEY_VALUES; k++)
        totals[k] = part[k] <= totals[k] ? totals[k] : part[k];
}

bool survey_run(const struct survey *survey, struct site_array sites, int64_t first, int count,
                double *values, double totals[SURVEY_VALUES])
{
    const struct field *field = survey->field;
    struct site_job job = {.op = SITE_NORM, .count = count, .in = sites};
    memcpy(job.dims, field->dims, sizeof job.dims);
    memset(totals, 0, SURVEY_VALUES * sizeof *totals);
    if (survey->slice_sites == 0) {
        job.out = (struct site_array){values, ENCODING_NATIVE, 1};
        device_launch(survey->device, &job);
        if (!device_finish(survey->device))
            return false;
        for (int s = 0; s < count; s++)
            totals[SURVEY_NORM] += values[s];
        return true;
    }

    const int64_t t = first / survey->slice_sites;
    job.colors = field->colors;
    job.first = first % survey->slice_sites;
    if (t < field->dims[3]) {
        job.op = SITE_CONVERT;
        job.out = (struct site_array){slice_at(survey, t) + job.first * field->reals,
                                      ENCODING_NATIVE, field->reals};
        device_launch(survey->device, &job);
    }
    if (t > 0) {
        job.op = SITE_SURVEY;
        job.in = (struct site_array){0};
        job.out = (struct site_array){values, ENCODING_NATIVE, SURVEY_VALUES};
        job.args.survey = (struct survey_args){slice_at(survey, t - 1), slice_at(survey, t)};
        device_launch(survey->device, &job);
    }
    if (!device_finish(survey->device))
        return false;
    for (size_t s = 0; t > 0 && s < (size_t)count; s++)
        survey_add(totals, values + s * SURVEY_VALUES);
    return true;
}

bool survey_is_open(const struct survey *survey)
{
    return survey->totals[SURVEY_ZERO_LINKS] == (double)survey->slice_sites;
}

double survey_plaquette(const struct survey *survey)
{
    return survey->totals[SURVEY_PLAQUETTES] /
           (6.0 * survey->field->colors * (double)survey->field->sites);
}

double survey_physical_plaquette(const struct survey *survey)
{
    const double slices = survey->field->dims[3];
    return survey_plaquette(survey) * (survey_is_open(survey) ? slices / (slices - 0.5) : 1);
}

double survey_link_trace(const struct survey *survey)
{
    return survey->totals[SURVEY_TRACES] /
           (4.0 * survey->field->colors * (double)survey->field->sites);
}

void survey_close(struct survey *survey)
{
    if (survey->slices)
        survey->device->release(MEMORY_DEVICE, survey->slices);
    survey->slices = NULL;
}
