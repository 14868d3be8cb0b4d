#include "lib/stream/survey.h"

#include "lib/stream/any_colors.h"

#include <string.h>

/* The kernels know two and three colours. More are surveyed by the host. */
static bool on_host(const struct survey *survey)
{
    return survey->field->colors > 3;
}

static enum memory slice_memory(const struct survey *survey)
{
    return on_host(survey) ? MEMORY_SHARED : MEMORY_DEVICE;
}

bool survey_open(struct survey *survey, const struct field *field, const struct backend *device)
{
    *survey = (struct survey){.device = device, .field = field};
    if (!field_has_four_matrices(field))
        return true;
    survey->slice_sites = field->sites / field->dims[3];
    const size_t bytes =
        3 * (size_t)survey->slice_sites * SITE_BYTES(ENCODING_NATIVE, field->reals);
    if (survey->slice_sites <= INT32_MAX && device_may_hold(device, (double)bytes))
        survey->slices = device->allocate(slice_memory(survey), bytes);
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

static bool survey_sites(const struct survey *survey, struct survey_args slices, int64_t first,
                         int count, double *values, double totals[SURVEY_VALUES])
{
    struct site_job job = {.op = SITE_SURVEY,
                           .colors = survey->field->colors,
                           .first = first,
                           .count = count,
                           .out = {values, ENCODING_NATIVE, SURVEY_VALUES},
                           .args.survey = slices};
    memcpy(job.dims, survey->field->dims, sizeof job.dims);
    if (!on_host(survey))
        device_launch(survey->device, &job);
    if (!device_finish(survey->device))
        return false;
    if (on_host(survey))
        survey_any_colors(&job);
    for (size_t s = 0; s < (size_t)count; s++)
        survey_add(totals, values + s * SURVEY_VALUES);
    return true;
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
    if (t == 0)
        return device_finish(survey->device);
    return survey_sites(survey, (struct survey_args){slice_at(survey, t - 1), slice_at(survey, t)},
                        job.first, count, values, totals);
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

bool survey_shows_links(const struct survey *survey)
{
    return survey->slice_sites > 0 && survey->totals[SURVEY_UNITARITY] <= GROUP_TOLERANCE &&
           (survey->totals[SURVEY_ZERO_LINKS] == 0 || survey_is_open(survey));
}

/* The first and last slices are still held. Next to a slice of zeros, only their spatial
 * plaquettes count. */
static bool survey_edges(struct survey *survey, double totals[SURVEY_VALUES])
{
    enum { PIECE = 4096 };
    const struct backend *device = survey->device;
    const int last = survey->field->dims[3] - 1;
    const int64_t sites = survey->slice_sites, reals = sites * survey->field->reals;
    double *zeros = survey->slices + (2 - last % 2) * reals;
    device->clear(zeros, (size_t)reals * sizeof *zeros);
    const size_t bytes = sizeof(double) * PIECE * SURVEY_VALUES;
    double *values = device->allocate(MEMORY_SHARED, bytes);
    if (!values) {
        fail_memory(device, "the plaquette", (double)bytes);
        return false;
    }
    bool surveyed = true;
    for (int edge = 0; edge < 2; edge++)
        for (int64_t first = 0; surveyed && first < sites; first += PIECE)
            surveyed = survey_sites(
                survey, (struct survey_args){slice_at(survey, edge * last), zeros}, first,
                sites - first < PIECE ? (int)(sites - first) : PIECE, values, totals);
    device->release(MEMORY_SHARED, values);
    return surveyed;
}

bool survey_measured(struct survey *survey, struct measured *measured)
{
    struct survey edges = {.field = survey->field};
    if (survey_is_open(survey) && !survey_edges(survey, edges.totals))
        return false;
    *measured = (struct measured){survey_is_open(survey), survey_plaquette(survey),
                                  survey_link_trace(survey), survey_plaquette(&edges)};
    return true;
}

void survey_close(struct survey *survey)
{
    if (survey->slices)
        survey->device->release(slice_memory(survey), survey->slices);
    survey->slices = NULL;
}
