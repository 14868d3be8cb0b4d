/* The norm of a field as it streams past and, for four matrices per site, the plaquette, the link
 * trace and the distance from the group. Three time slices are held: the first and the latest two.
 */
#ifndef LIB_STREAM_SURVEY_H
#define LIB_STREAM_SURVEY_H

#include "lib/device/device.h"
#include "lib/format/format.h"

struct survey {
    const struct backend *device;
    const struct field *field;
    int64_t slice_sites; /* 0 if only the norm is taken */
    double *slices;
    double totals[SURVEY_VALUES];
};

MUST_CHECK bool survey_open(struct survey *survey, const struct field *field,
                            const struct backend *device);

/* Takes in `count` sites of one time slice, and gives the totals of the same sites one slice
 * earlier, whose run must be over. After the last slice comes one more, without data. `values` is
 * shared memory for SURVEY_VALUES doubles per site. */
MUST_CHECK bool survey_run(const struct survey *survey, struct site_array sites, int64_t first,
                           int count, double *values, double totals[SURVEY_VALUES]);

void survey_add(double totals[SURVEY_VALUES], const double part[SURVEY_VALUES]);

/* Means of Re tr / N. The physical plaquette leaves out those that cross an open boundary. */
double survey_plaquette(const struct survey *survey);
double survey_physical_plaquette(const struct survey *survey);
double survey_link_trace(const struct survey *survey);
bool survey_is_open(const struct survey *survey);

/* Whether the matrices are unitary to GROUP_TOLERANCE, apart from an open boundary. */
bool survey_shows_links(const struct survey *survey);

/* What the formats store. Call it once, after the last run and before closing. */
MUST_CHECK bool survey_measured(struct survey *survey, struct measured *measured);

/* The results stay valid. */
void survey_close(struct survey *survey);

#endif
