/* Properties of qcd-reunit and qcd-update, on links that are built from their known answer. */
#include "tests/support/check.h"

#include <math.h>

static const int dims[4] = {3, 2, 5, 4};

static double largest_distance(const struct plain_field *links)
{
    double largest = 0;
    for (size_t link = 0; link < link_count(links); link++)
        largest = fmax(largest, mat_distance_from_group(get_link(links, link)));
    return largest;
}

/* Each link times a phase and a positive matrix with these eigenvalues: its polar factor stays. */
static struct plain_field stretched(const struct plain_field *links, double phase,
                                    const double complex eigenvalues[3])
{
    struct plain_field result = new_field(dims, links->colors, 0);
    for (size_t link = 0; link < link_count(links); link++) {
        const struct mat axes = random_group_element(links->colors, 3);
        const struct mat positive =
            mat_mul(mat_mul(axes, mat_diagonal(links->colors, eigenvalues)), mat_dagger(axes));
        set_link(&result, link,
                 mat_scale(cexp(I * phase), mat_mul(positive, get_link(links, link))));
    }
    return result;
}

/* The polar factor is uncertain by rounding over the smallest singular value. */
static void polar_factor(int colors)
{
    static const struct {
        const char *name, *option;
        double phase;
        double complex eigenvalues[3];
        double bound;
    } cases[] = {
        {"rounded", "", 1e-7, {1 + 1e-7, 1 - 2e-7, 1}, 4e-15},
        {"near", "", 1e-4, {1 + 3e-4, 1 - 2e-4, 1}, 4e-15},
        {"scaled", "--project", 0, {1.01, 1.01, 1.01}, 4e-15},
        {"turned", "--project", 0.1, {1, 1, 1}, 4e-15},
        {"turned far", "--project", -1.04, {3, 0.2, 1}, 1e-14},
        {"huge", "--project", 0.5, {1e100, 2e100, 3e100}, 1e-14},
        {"tiny", "--project", 0.5, {1e-100, 2e-100, 3e-100}, 1e-14},
        {"one small value", "--project", 0.3, {1, 1e-10, 0.5}, 1e-5},
        {"two small values", "--project", 0.3, {1, 1e-7, 2e-7}, 1e-8},
    };
    const struct plain_field links = random_links(dims, colors, 3);
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct plain_field input =
            stretched(&links, cases[i].phase * fmin(1, 3.0 / colors), cases[i].eigenvalues);
        const struct plain_field output = filtered(&input, "qcd-reunit %s", cases[i].option);
        const struct plain_field rows =
            filtered(&input, "qcd-reunit --method rows %s", cases[i].option);
        expect_below(cases[i].name, field_difference(&output, &links), cases[i].bound);
        expect_below("  distance, polar", largest_distance(&output), 4e-15);
        expect_below("  distance, rows", largest_distance(&rows), 4e-15);
    }
}

/* Gram-Schmidt undoes a lower triangular factor with a positive diagonal. */
static void rows_method(int colors)
{
    const struct plain_field links = random_links(dims, colors, 3);
    struct plain_field input = new_field(dims, colors, 0);
    struct mat lower = mat_diagonal(colors, (double complex[]){1.3, 0.7, 1.1});
    lower.e[1][0] = 0.4 - 0.2 * I;
    for (size_t link = 0; link < link_count(&links); link++)
        set_link(&input, link, mat_mul(lower, get_link(&links, link)));
    const struct plain_field output = filtered(&input, "qcd-reunit --project --method rows");
    expect_below("rows", field_difference(&output, &links), 4e-15);
}

static void idempotent_and_covariant(int colors)
{
    const struct plain_field links = random_links(dims, colors, 3),
                             rotations = random_links(dims, colors, 3);
    const struct plain_field input = stretched(&links, 0.2, (double complex[]){2, 0.5, 1});
    const struct plain_field rotated = gauge_transformed(&input, &rotations);
    const struct plain_field once = filtered(&input, "qcd-reunit --project");
    const struct plain_field twice = filtered(&once, "qcd-reunit"),
                             by_rows = filtered(&once, "qcd-reunit --method rows");
    const struct plain_field after = filtered(&rotated, "qcd-reunit --project");
    const struct plain_field expected = gauge_transformed(&once, &rotations);
    expect_below("second pass", field_difference(&twice, &once), 2e-15);
    expect_below("second pass by rows", field_difference(&by_rows, &once), 2e-15);
    expect_below("covariance", field_difference(&after, &expected), 1e-14);
}

/* Norms from 0 to 50. Every third has two equal eigenvalues, where closed formulae give 0 / 0. */
static struct plain_field graded_momenta(int colors)
{
    struct plain_field momenta = new_field(dims, colors, 0);
    for (size_t link = 0; link < link_count(&momenta); link++) {
        const double norm = 50 * pow((double)link / (double)link_count(&momenta), 6);
        const struct mat axes = random_group_element(colors, 3);
        const struct mat degenerate =
            mat_diagonal(colors, (double complex[]){0.4, 0.4, -0.8 / fmax(1, colors - 2)});
        const struct mat p = colors > 2 && link % 3 == 0
                                 ? mat_mul(mat_mul(axes, degenerate), mat_dagger(axes))
                                 : random_hermitian(colors);
        set_link(&momenta, link, mat_scale(norm, p));
    }
    return momenta;
}

/* The error is the rounding of the exponent, so it is taken relative to 1 + its norm. */
static void exponential(int colors)
{
    const struct plain_field links = random_links(dims, colors, 3),
                             momenta = graded_momenta(colors);
    save_field("momenta.lime", &momenta);
    const struct plain_field after =
        filtered(&links, "qcd-update --momentum momenta.lime --step 1");
    double error = 0;
    for (size_t link = 0; link < link_count(&links); link++) {
        const struct mat p = get_link(&momenta, link);
        const struct mat expected = mat_mul(mat_exp(mat_scale(I, p)), get_link(&links, link));
        error = fmax(error, mat_difference(get_link(&after, link), expected) /
                                (1 + sqrt(creal(mat_trace(mat_mul(p, p))))));
    }
    expect_below("against the series", error, 1e-15);
    expect_below("at P = 0", mat_difference(get_link(&after, 0), get_link(&links, 0)), 0);
    expect_below("distance", largest_distance(&after), 4e-15);
}

static void reversible(int colors)
{
    const struct plain_field links = random_links(dims, colors, 3),
                             momenta = graded_momenta(colors);
    save_field("momenta.lime", &momenta);
    const struct plain_field there =
        filtered(&links, "qcd-update --momentum momenta.lime --step 0.37");
    const struct plain_field back =
        filtered(&there, "qcd-update --momentum momenta.lime --step -0.37");
    expect_below("there and back", field_difference(&back, &links), 1e-14);
}

int main(int argc, char **argv)
{
    static const struct property properties[] = {
        {"polar-factor", polar_factor},
        {"rows-method", rows_method},
        {"idempotent-and-covariant", idempotent_and_covariant},
        {"exponential", exponential},
        {"reversible", reversible},
        {0}};
    return check_main(properties, argc, argv);
}
