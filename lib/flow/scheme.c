#include "lib/flow/scheme.h"

#include <string.h>

/* Lüscher's, of third order (arXiv:1006.4518). */
const struct scheme fixed_scheme = {
    3, {0, -17.0 / 32, -32.0 / 27}, {1.0 / 4, 8.0 / 9, 3.0 / 4}, 2.5127};

/* Carpenter and Kennedy's, of fourth order (NASA TM 109112). */
const struct scheme adaptive_scheme = {
    5,
    {0, -567301805773.0 / 1357537059087, -2404267990393.0 / 2016746695238,
     -3550918686646.0 / 2091501179385, -1275806237668.0 / 842570457699},
    {1432997174477.0 / 9575080441755, 5161836677717.0 / 13612068292357,
     1720146321549.0 / 2090206949498, 3134564353537.0 / 4481467310338,
     2277821191437.0 / 14882151754819},
    4.65};

void scheme_stage(const struct scheme *scheme, int stage, double *a, double *b)
{
    *a = scheme->williamson_b[stage];
    *b = stage == 0 ? 0 : scheme->williamson_a[stage] * *a / scheme->williamson_b[stage - 1];
}

void scheme_error_weights(const struct scheme *scheme, double weights[3])
{
    /* X is a weighted sum of step Z at the stages' times c. These are its moments in c. */
    double moments[3] = {0}, first = 0, c = 0;
    for (int stage = 0; stage < scheme->stages - 1; stage++) {
        double a, b;
        scheme_stage(scheme, stage, &a, &b);
        const double powers[3] = {1, c, c * c};
        for (int k = 0; k < 3; k++)
            moments[k] = a * powers[k] + b * moments[k];
        first = stage == 0 ? a : first;
        c += moments[0];
    }
    /* The zeroth and first moments of the sum vanish, and its second is 1/3. */
    const double of_x = -c / moments[1], scale = 1 / (3 * (c * c + of_x * moments[2]));
    const double solution[3] = {scale, scale * of_x, -scale * (1 + of_x * moments[0]) / first};
    memcpy(weights, solution, sizeof solution);
}
