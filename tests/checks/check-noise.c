/* The distributions of qcd-gauss. Seeds are fixed, and a mean may be five standard errors off. */
#include "tests/support/check.h"

#include <math.h>
#include <stdint.h>

#define LATTICE "--lattice 8x9x10x11"
static const int dims[4] = {8, 9, 10, 11};

struct mean {
    double sum, squares, count;
};

static void add(struct mean *mean, double x)
{
    *mean = (struct mean){mean->sum + x, mean->squares + x * x, mean->count + 1};
}

static void expect_mean(const char *what, struct mean mean, double expected)
{
    const double value = mean.sum / mean.count;
    const double error = sqrt(fmax(0, mean.squares / mean.count - value * value) / mean.count);
    expect_below(what, fabs(value - expected), 5 * error + 1e-12);
}

static struct plain_field fermions(int colors, const char *options)
{
    const struct plain_field shape = new_field(dims, colors, 4);
    return run_tool(&shape, "qcd-gauss " LATTICE " --field wilson --colors %d %s", colors, options);
}

/* Philox4x32-10 and the formula of qcd-gauss(1), one number at a time, with the C library. */
static double complex stated_number(uint64_t seed, uint32_t block, uint32_t field, uint32_t site)
{
    uint32_t c[4] = {block, field, site, 0}, key[2] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    for (int round = 0; round < 10; round++, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
        const uint64_t first = c[0] * UINT64_C(0xD2511F53), second = c[2] * UINT64_C(0xCD9E8D57);
        c[0] = (uint32_t)(second >> 32) ^ c[1] ^ key[0];
        c[2] = (uint32_t)(first >> 32) ^ c[3] ^ key[1];
        c[1] = (uint32_t)second;
        c[3] = (uint32_t)first;
    }
    const double u1 = (double)(c[0] ^ (uint64_t)c[1] << 21) * 0x1p-53 + 0x1p-54;
    const double u2 = (double)(c[2] ^ (uint64_t)c[3] << 21) * 0x1p-53 + 0x1p-54;
    return sqrt(-log(u2)) * cexp(2 * M_PI * I * u1);
}

static void stated_formula(int colors)
{
    const struct plain_field field = fermions(colors, "--seed 18446744073709551557 --first 70001");
    const uint32_t components = 4 * (uint32_t)colors;
    double largest = 0;
    for (uint32_t i = 0; i < field.count; i++)
        largest = fmax(largest, cabs(field.values[i] - stated_number(18446744073709551557U,
                                                                     i % components + 65536, 70001,
                                                                     i / components)));
    expect_below("difference", largest, 5e-15);
}

static void moments_and_tails(int colors)
{
    const struct plain_field field = fermions(colors, "--seed 1");
    struct mean re = {0}, im = {0}, re2 = {0}, im2 = {0}, mixed = {0}, fourth = {0},
                beyond[3] = {{0}};
    for (size_t i = 0; i < field.count; i++) {
        const double x = creal(field.values[i]), y = cimag(field.values[i]);
        add(&re, x), add(&im, y), add(&re2, x * x), add(&im2, y * y), add(&mixed, x * y);
        add(&fourth, pow(x, 4));
        for (int k = 0; k < 3; k++)
            add(&beyond[k], fabs(x) * M_SQRT2 > 1 + 1.25 * k);
    }
    expect_mean("mean of Re", re, 0), expect_mean("mean of Im", im, 0);
    expect_mean("variance of Re", re2, 0.5), expect_mean("variance of Im", im2, 0.5);
    expect_mean("Re Im", mixed, 0), expect_mean("fourth moment", fourth, 0.75);
    for (int k = 0; k < 3; k++)
        expect_mean("tail", beyond[k], erfc((1 + 1.25 * k) / M_SQRT2));
}

static void expect_independent(const char *what, const struct plain_field *a,
                               const struct plain_field *b, size_t shift)
{
    struct mean re = {0}, im = {0}, sizes = {0};
    for (size_t i = 0; i < a->count; i++) {
        const double complex x = a->values[i], y = b->values[(i + shift) % a->count];
        add(&re, creal(x * conj(y))), add(&im, cimag(x * conj(y))),
            add(&sizes, pow(cabs(x * y), 2));
    }
    expect_mean(what, re, 0), expect_mean(what, im, 0), expect_mean(what, sizes, 1);
}

static void correlations(int colors)
{
    const struct plain_field field = fermions(colors, "--seed 5"),
                             next_seed = fermions(colors, "--seed 6");
    const struct plain_field next_field = fermions(colors, "--seed 5 --first 1");
    expect_independent("components", &field, &field, 1);
    expect_independent("sites", &field, &field, 4 * (size_t)colors);
    expect_independent("rows", &field, &field, 32 * (size_t)colors);
    expect_independent("seeds", &field, &next_seed, 0);
    expect_independent("fields", &field, &next_field, 0);
    expect_independent("seeds against fields", &next_seed, &next_field, 0);
}

/* Z_n noise has z^n fixed, and no lower moment. */
static void discrete_noise(int colors)
{
    static const struct {
        const char *options;
        int order;
        double power;
    } kinds[] = {{"--seed 2 --noise z2", 2, 1},
                 {"--seed 2 --noise z4", 4, -1},
                 {"--seed 2 --noise u1", 5, 0}};
    for (int k = 0; k < 3; k++) {
        const struct plain_field field = fermions(colors, kinds[k].options);
        struct mean re[6] = {{0}}, im[6] = {{0}};
        double off_circle = 0;
        for (size_t i = 0; i < field.count; i++) {
            double complex power = 1;
            for (int n = 1; n <= kinds[k].order; n++) {
                power *= field.values[i];
                add(&re[n], creal(power)), add(&im[n], cimag(power));
            }
            off_circle = fmax(off_circle, fabs(cabs(field.values[i]) - 1));
        }
        expect_below(kinds[k].options, off_circle, 4e-16);
        for (int n = 1; n <= kinds[k].order; n++) {
            expect_mean("  Re z^n", re[n], n == kinds[k].order ? kinds[k].power : 0);
            expect_mean("  Im z^n", im[n], 0);
        }
    }
}

static struct plain_field matrices(int colors, const char *options)
{
    const struct plain_field shape = new_field(dims, colors, 0);
    return run_tool(&shape, "qcd-gauss " LATTICE " --seed 3 --colors %d %s", colors, options);
}

/* By the completeness of the generators, <P_ij P_kl> = 2 w^2 (d_il d_jk - d_ij d_kl / N). */
static void momenta(int colors)
{
    const struct plain_field field = matrices(colors, "--field momentum --width 0.5");
    const int n = colors;
    double defect = 0;
    for (int index = 0; index < n * n * n * n; index++) {
        const int i = index % n, j = index / n % n, k = index / n / n % n, l = index / n / n / n;
        struct mean mean = {0};
        for (size_t link = 0; link < link_count(&field); link++) {
            const struct mat p = get_link(&field, link);
            add(&mean, creal(p.e[i][j] * p.e[k][l]));
            if (index == 0)
                defect = fmax(defect, mat_difference(p, mat_dagger(p)) + cabs(mat_trace(p)));
        }
        expect_mean("P P", mean, 0.5 * ((i == l && j == k) - (double)(i == j && k == l) / n));
    }
    expect_below("traceless and Hermitian", defect, 1e-15);
}

/* The Gaussian z of a block gives its u1 and u2, and so the other kinds of noise. */
static void stated_noise(int colors)
{
    const struct plain_field gauss = fermions(colors, "--seed 2");
    const struct plain_field u1 = fermions(colors, "--seed 2 --noise u1");
    const struct plain_field z2 = fermions(colors, "--seed 2 --noise z2");
    const struct plain_field z4 = fermions(colors, "--seed 2 --noise z4");
    double largest = 0;
    for (size_t i = 0; i < gauss.count; i++) {
        const double complex z = gauss.values[i];
        const double first = cimag(z) >= 0 ? 1 : -1, second = cabs(z) >= sqrt(M_LN2) ? 1 : -1;
        largest = fmax(largest, cabs(u1.values[i] - z / cabs(z)) + cabs(z2.values[i] - first) +
                                    cabs(z4.values[i] - M_SQRT1_2 * (first + I * second)));
    }
    expect_below("difference", largest, 5e-15);
}

/* The sum of p_a lambda_a. The matrices of each group begin with those of the one before. */
static struct mat stated_momentum(int colors, uint32_t kind, uint32_t link)
{
    const uint32_t blocks = (uint32_t)(colors * colors / 2);
    double p[MAT_ROWS * MAT_ROWS] = {0};
    for (uint32_t j = 0; j < blocks; j++) {
        const double complex z =
            stated_number(3, blocks * (link % 4) + j + kind * 65536, 0, link / 4);
        p[2 * j] = M_SQRT2 * creal(z);
        p[2 * j + 1] = M_SQRT2 * cimag(z);
    }
    struct mat sum = {.n = colors};
    const double *next = p;
    for (int j = 1; j < colors; j++) {
        for (int i = 0; i < j; i++, next += 2) {
            sum.e[i][j] = next[0] - I * next[1];
            sum.e[j][i] = next[0] + I * next[1];
        }
        const double diagonal = *next++ * sqrt(2.0 / (j * (j + 1)));
        for (int i = 0; i <= j; i++)
            sum.e[i][i] += i < j ? diagonal : -j * diagonal;
    }
    return sum;
}

static void stated_matrices(int colors)
{
    const struct plain_field momentum = matrices(colors, "--field momentum");
    const struct plain_field links = matrices(colors, "--field gauge --width 0.7");
    double of_momenta = 0, of_links = 0;
    for (uint32_t link = 0; link < link_count(&links); link += 37) {
        const struct mat p = stated_momentum(colors, 2, link), q = stated_momentum(colors, 3, link);
        of_momenta = fmax(of_momenta, mat_difference(get_link(&momentum, link), p));
        of_links =
            fmax(of_links, mat_difference(get_link(&links, link), mat_exp(mat_scale(0.7 * I, q))));
    }
    expect_below("momenta", of_momenta, 1e-14);
    expect_below("links", of_links, 1e-14);
}

/* The mean of a product of traces counts the singlets in that product of representations. */
static void haar_measure(int colors)
{
    const struct plain_field field = matrices(colors, "--field gauge");
    struct mean trace = {0}, squared = {0}, fourth = {0}, baryon = {0}, corner = {0};
    double distance = 0;
    for (size_t link = 0; link < link_count(&field); link++) {
        const struct mat u = get_link(&field, link);
        const double complex t = mat_trace(u);
        add(&trace, creal(t)), add(&squared, pow(cabs(t), 2)), add(&fourth, pow(cabs(t), 4));
        add(&baryon, creal(cpow(t, colors)));
        add(&corner, pow(cabs(u.e[colors - 1][0]), 2));
        distance = fmax(distance, mat_distance_from_group(u));
    }
    expect_mean("tr U", trace, 0), expect_mean("|tr U|^2", squared, 1),
        expect_mean("|tr U|^4", fourth, 2);
    expect_mean("(tr U)^N", baryon, 1), expect_mean("an element", corner, 1.0 / colors);
    expect_below("distance", distance, 4e-15);
}

/* For a small width, 1 - Re tr U / N is tr P^2 / 2N up to a part in 1 / w^2. */
static void links_near_one(int colors)
{
    const struct plain_field field = matrices(colors, "--field gauge --width 0.001");
    struct mean spread = {0};
    for (size_t link = 0; link < link_count(&field); link++)
        add(&spread, 1e6 * (colors - creal(mat_trace(get_link(&field, link)))));
    expect_mean("spread", spread, colors * colors - 1);
}

int main(int argc, char **argv)
{
    static const struct property properties[] = {{"stated-formula", stated_formula},
                                                 {"moments-and-tails", moments_and_tails},
                                                 {"correlations", correlations},
                                                 {"discrete-noise", discrete_noise},
                                                 {"momenta", momenta},
                                                 {"stated-noise", stated_noise},
                                                 {"stated-matrices", stated_matrices},
                                                 {"haar-measure", haar_measure},
                                                 {"links-near-one", links_near_one},
                                                 {0}};
    return check_main(properties, argc, argv);
}
