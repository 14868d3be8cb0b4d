#include "lib/stream/any_colors.h"

#include "lib/base/determinant.h"
#include "lib/format/field.h"

#include <complex.h>
#include <math.h>
#include <string.h>

/* From the site's neighbour in direction `step`, or from the site itself if that is negative. */
static const double complex *link_at(const struct site_job *job, int64_t site, int step, int mu)
{
    int64_t stride = 1;
    for (int d = 0; d < step; d++)
        stride *= job->dims[d];
    if (step >= 0 && step < 3)
        site += (site / stride + 1) % job->dims[step] ? stride : stride * (1 - job->dims[step]);
    const double *slice = step == 3 ? job->args.survey.next_slice : job->args.survey.slice;
    return (const double complex *)slice + (4 * site + mu) * job->colors * job->colors;
}

static double complex element_of_product(const double complex *a, const double complex *b, int n,
                                         int element)
{
    double complex sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[element / n * n + k] * b[k * n + element % n];
    return sum;
}

static double plaquette(const struct site_job *job, int64_t site, int mu, int nu)
{
    const int n = job->colors;
    const double complex *a = link_at(job, site, -1, mu), *b = link_at(job, site, mu, nu);
    const double complex *c = link_at(job, site, -1, nu), *d = link_at(job, site, nu, mu);
    double sum = 0;
    for (int e = 0; e < n * n; e++)
        sum += creal(element_of_product(a, b, n, e) * conj(element_of_product(c, d, n, e)));
    return sum;
}

static void add_link(double values[SURVEY_VALUES], const double complex *u, int n)
{
    double norm = 0, unitarity = 0;
    for (int i = 0; i < n; i++) {
        values[SURVEY_TRACES] += creal(u[i * n + i]);
        for (int j = 0; j <= i; j++) {
            double complex overlap = 0;
            for (int k = 0; k < n; k++)
                overlap += u[i * n + k] * conj(u[j * n + k]);
            norm += i == j ? creal(overlap) : 0;
            unitarity = fmax(unitarity, cabs(overlap - (i == j)));
        }
    }
    values[SURVEY_NORM] += norm;
    values[SURVEY_ZERO_LINKS] += norm == 0;
    if (norm == 0)
        return;
    double complex copy[COLOR_LIMIT * COLOR_LIMIT];
    memcpy(copy, u, (size_t)n * (size_t)n * sizeof *u);
    const double distance = fmax(unitarity, cabs(determinant_in_place(copy, n) - 1));
    values[SURVEY_UNITARITY] = fmax(values[SURVEY_UNITARITY], unitarity);
    values[SURVEY_DISTANCE] = fmax(values[SURVEY_DISTANCE], distance);
}

void statistics_any_colors(const struct site_job *job)
{
    double *values = memset(job->out.data, 0, (size_t)job->count * SURVEY_VALUES * sizeof(double));
    for (int64_t site = job->first; site < job->first + job->count; site++, values += SURVEY_VALUES)
        for (int mu = 0; mu < 4; mu++) {
            add_link(values, link_at(job, site, -1, mu), job->colors);
            for (int nu = 0; nu < mu; nu++)
                values[SURVEY_PLAQUETTES] += plaquette(job, site, mu, nu);
        }
}
