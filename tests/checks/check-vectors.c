/* qcd-oprod against its formula, and the bound of half precision. */
#include "tests/support/check.h"

#include <math.h>

enum { VECTORS = 11 }; /* more than one batch */

static struct plain_field random_vector(const int dims[4], int colors, int spins)
{
    struct plain_field field = new_field(dims, colors, spins);
    for (size_t i = 0; i < 2 * field.count; i++)
        ((double *)field.values)[i] = 2 * random_uniform() - 1;
    return field;
}

static void add_outer(struct plain_field *sum, const struct plain_field *psi, int hops,
                      double weight)
{
    const size_t n = (size_t)psi->colors;
    for (size_t link = 0; link < link_count(sum); link++) {
        const size_t here = link / 4, there = neighbour(psi->dims, here, (int)(link % 4), hops);
        for (size_t i = 0; i < n * n; i++)
            sum->values[link * n * n + i] +=
                weight * psi->values[there * n + i / n] * conj(psi->values[here * n + i % n]);
    }
}

static void outer_on(const int dims[4], int colors)
{
    struct plain_field sums[2] = {new_field(dims, colors, 0), new_field(dims, colors, 0)};
    FILE *vectors = fopen("vectors.lime", "wb"), *weights = fopen("weights.txt", "w");
    if (!vectors || !weights)
        die("cannot write");
    for (int k = 0; k < VECTORS; k++) {
        const struct plain_field psi = random_vector(dims, colors, 1);
        write_scidac(vectors, &psi);
        fprintf(weights, "%g %g\n", 0.25 * k, 1 - 0.125 * k);
        add_outer(&sums[0], &psi, 1, 0.25 * k);
        add_outer(&sums[1], &psi, 3, 1 - 0.125 * k);
    }
    fclose(vectors), fclose(weights);
    for (int s = 0; s < 2; s++) {
        const struct plain_field output =
            run_tool(&sums[s], "qcd-oprod --hops %d --weights weights.txt vectors.lime", 1 + 2 * s);
        expect_below(s ? "three hops" : "one hop", field_difference(&output, &sums[s]), 1e-14);
    }
}

static void outer_product(int colors)
{
    outer_on((int[]){5, 4, 7, 6}, colors);
    outer_on((int[]){1, 2, 3, 4}, colors);
    outer_on((int[]){2, 1, 1, 1}, colors);
}

/* Sites from 1e-15 to 1e15, some zero and some below a float's range. */
static void half_bound(int colors)
{
    struct plain_field field = random_vector((int[]){3, 4, 5, 7}, colors, 4);
    const size_t reals = 8 * (size_t)colors;
    double *values = (double *)field.values;
    for (size_t i = 0; i < 2 * field.count; i++) {
        const int kind = (int)(i / reals % 35);
        values[i] *= kind <= 30   ? pow(10, kind - 15)
                     : kind == 31 ? 0
                                  : pow(10, -38 - 4 * (kind - 32));
    }
    save_field("input.lime", &field);
    const struct plain_field back =
        run_tool(&field, "qcd-convert-prec --to half input.lime | qcd-convert-prec --to double");
    double worst = 0;
    for (size_t first = 0; first < 2 * field.count; first += reals) {
        double largest = 0, error = 0;
        for (size_t i = first; i < first + reals; i++) {
            largest = fmax(largest, fabs(values[i]));
            error = fmax(error, fabs(((double *)back.values)[i] - values[i]));
        }
        const double stored = largest == 0 ? 0 : largest * (1 + 0x1p-24) + 0x1p-149;
        worst = error == 0 ? worst : fmax(worst, error / (stored / 65534));
    }
    expect_below("error over its bound", worst, 1);
}

int main(int argc, char **argv)
{
    static const struct property properties[] = {
        {"outer-product", outer_product}, {"half-bound", half_bound}, {0}};
    return check_main(properties, argc, argv);
}
