/* qcd-loops and qcd-density beside products of links along paths, and on exactly known fields. */
#include "tests/support/check.h"

#include <math.h>
#include <stdlib.h>

static const int unequal[4] = {5, 3, 4, 7};

/* Along mu, nu, back along mu and back along nu. The sides may be negative or 0. */
static struct mat rectangle(const struct plain_field *u, size_t x, int mu, int a, int nu, int b)
{
    return mat_mul(
        mat_mul(line_of(u, x, mu, a), line_of(u, neighbour(u->dims, x, mu, a), nu, b)),
        mat_dagger(mat_mul(line_of(u, x, nu, b), line_of(u, neighbour(u->dims, x, nu, b), mu, a))));
}

static size_t slice_sites(const struct plain_field *u)
{
    return plain_sites(u) / (size_t)u->dims[3];
}

/* Over the planes (mu, nu) with nu in a set. The margin is negative for periodic boundaries. */
static double mean_rectangle(const struct plain_field *u, int mu, int length, unsigned set,
                             int width, int margin)
{
    double sum = 0, count = 0;
    for (size_t link = 0; link < link_count(u); link++) {
        const int nu = (int)(link % 4), t = (int)(link / 4 / slice_sites(u));
        const int top = t + (mu == 3 ? length : nu == 3 ? width : 0);
        if (nu == mu || !(set >> nu & 1) ||
            (margin >= 0 && (t < margin || top >= u->dims[3] - margin)))
            continue;
        sum += creal(mat_trace(rectangle(u, link / 4, nu, width, mu, length)));
        count += u->colors;
    }
    return sum / count;
}

static double complex mean_line(const struct plain_field *u, int mu, int margin)
{
    const size_t skipped = margin > 0 ? (size_t)margin * slice_sites(u) : 0;
    double complex sum = 0;
    for (size_t x = skipped; x < plain_sites(u) - skipped; x++)
        sum += mat_trace(line_of(u, x, mu, u->dims[mu]));
    return sum / u->colors / (double)(plain_sites(u) - 2 * skipped);
}

enum { PLAQ = 1, PLAQ_S, PLAQ_T, P_RE, P_IM };

static double complex line_in(const struct plain_table *table)
{
    return table->rows[0][P_RE] + I * table->rows[0][P_IM];
}

static void compare_loops(const struct plain_field *u, int mu, int width, int length, int margin)
{
    const char *command = "qcd-loops --direction";
    const int given = margin < 0 ? 0 : margin;
    struct plain_table table =
        tabulated(u, "%s %c --margin %d --wilson %d,%d", command, "xyzt"[mu], given, width, length);
    double error = abs(table.count - width * length);
    for (int i = 0; i < table.count; i++) {
        const int r = 1 + i / length, t = 1 + i % length;
        error += fabs(table.rows[i][1] - r) + fabs(table.rows[i][2] - t) +
                 fabs(table.rows[i][3] - mean_rectangle(u, mu, t, 15, r, margin));
    }
    expect_below("Wilson loops", error, 1e-13);

    table = tabulated(u, "%s %c --margin %d", command, "xyzt"[mu], given);
    const double spatial =
        (2 * mean_rectangle(u, 0, 1, 6, 1, margin) + mean_rectangle(u, 1, 1, 4, 1, margin)) / 3;
    const double temporal = mean_rectangle(u, 3, 1, 7, 1, margin);
    const double slices = u->dims[3] - 2 * given, gaps = slices - (margin >= 0);
    const double *row = table.rows[0];
    expect_below("plaquettes",
                 fabs(row[PLAQ_S] - spatial) + fabs(row[PLAQ_T] - temporal) +
                     fabs(row[PLAQ] - (slices * spatial + gaps * temporal) / (slices + gaps)),
                 1e-13);
    if (margin >= 0 && mu == 3)
        expect_below("numbers in an open line", !isnan(row[P_RE]) + !isnan(row[P_IM]), 0);
    else
        expect_below("Polyakov loop", cabs(line_in(&table) - mean_line(u, mu, margin)), 1e-14);
}

static void paths(int colors)
{
    const struct plain_field u = random_links(unequal, colors, 0.5);
    for (int mu = 0; mu < 4; mu++)
        compare_loops(&u, mu, 3, unequal[mu], -1);
}

static void tiny_extents(int colors)
{
    static const int shapes[][4] = {{1, 1, 1, 1}, {2, 2, 2, 2}, {1, 9, 2, 3}, {17, 1, 1, 2}};
    for (int s = 0; s < 4; s++) {
        const struct plain_field u = random_links(shapes[s], colors, 0.5);
        for (int mu = 0; mu < 4; mu++)
            compare_loops(&u, mu, 1, shapes[s][mu], -1);
    }
}

static void open_boundary(int colors)
{
    struct plain_field u = random_links(unequal, colors, 0.5);
    open_in_time(&u);
    compare_loops(&u, 3, 2, 6, 0);
    compare_loops(&u, 3, 3, 4, 1);
    compare_loops(&u, 1, 2, 3, 2);
}

/* Constant diagonal links, with a centre element on one slice, in a random gauge. */
static void constant_links(int colors)
{
    const struct plain_field rotations = random_links(unequal, colors, 3);
    const double complex centre = cexp(2 * M_PI * I / colors);
    for (int mu = 0; mu < 4; mu++) {
        struct plain_field u = new_field(unequal, colors, 0);
        for (size_t link = 0; link < link_count(&u); link++) {
            int x[4];
            coordinates_of(unequal, link / 4, x);
            const double complex z = cexp(0.1 * I * (double)(link % 4 + 1));
            const struct mat m =
                mat_diagonal(colors, (double complex[]){cpow(z, 1 - colors), z, z});
            set_link(&u, link, mat_scale((int)(link % 4) == mu && x[mu] == 2 ? centre : 1, m));
        }
        u = gauge_transformed(&u, &rotations);
        const struct plain_table table = tabulated(&u, "qcd-loops --direction %c", "xyzt"[mu]);
        const double complex z = cexp(0.1 * I * (mu + 1) * unequal[mu]);
        const double complex exact = centre * (cpow(z, 1 - colors) + (colors - 1) * z) / colors;
        expect_below("Polyakov loop", cabs(line_in(&table) - exact), 1e-14);
        expect_below("plaquette", fabs(table.rows[0][PLAQ] - 1), 1e-14);
    }
}

static struct mat clover(const struct plain_field *u, size_t x, int mu, int a, int nu, int b)
{
    const struct mat sum =
        mat_add(mat_add(rectangle(u, x, mu, a, nu, b), rectangle(u, x, nu, b, mu, -a)),
                mat_add(rectangle(u, x, mu, -a, nu, -b), rectangle(u, x, nu, -b, mu, a)));
    return mat_scale(0.25, mat_antihermitian(sum));
}

enum density { ENERGY, CHARGE, IMPROVED_CHARGE };
static const char *const densities[] = {"energy", "charge", "charge --improved"};

static struct mat strength(const struct plain_field *u, size_t x, int mu, int nu, enum density kind)
{
    const struct mat f = clover(u, x, mu, 1, nu, 1);
    if (kind != IMPROVED_CHARGE)
        return f;
    const struct mat wide = mat_add(clover(u, x, mu, 2, nu, 1), clover(u, x, mu, 1, nu, 2));
    return mat_add(mat_scale(5.0 / 3, f), mat_scale(-1.0 / 6, wide));
}

static double density_at(const struct plain_field *u, size_t x, enum density kind)
{
    double sum = 0;
    for (int k = 1; k < 4; k++) {
        const struct mat f = strength(u, x, 0, k, kind);
        const struct mat dual = strength(u, x, k % 3 + 1, (k + 1) % 3 + 1, kind);
        sum -= kind == ENERGY ? creal(mat_trace(mat_add(mat_mul(f, f), mat_mul(dual, dual))))
                              : creal(mat_trace(mat_mul(f, dual))) / (4 * M_PI * M_PI);
    }
    return sum;
}

static double *density_of(const struct plain_field *u, enum density kind)
{
    return reals_from(u, plain_sites(u), "qcd-density --of %s", densities[kind]);
}

/* Site by site, and summed beside the flow's table. */
static void density(int colors)
{
    static const int flow_columns[] = {4, 9, 10};
    struct plain_field u = random_links(unequal, colors, 1);
    for (int open = 0; open < 2; open++, open_in_time(&u)) {
        const struct plain_table flow =
            tabulated(&u, "qcd-wflow --time 0 --improved --margin 0 --table -");
        for (enum density kind = ENERGY; kind <= IMPROVED_CHARGE; kind++) {
            const double *ours = density_of(&u, kind);
            const size_t blank = open ? (kind == IMPROVED_CHARGE ? 2 : 1) * slice_sites(&u) : 0;
            double error = 0, sum = 0;
            for (size_t x = 0; x < plain_sites(&u); x++) {
                const bool counts = x >= blank && x < plain_sites(&u) - blank;
                error += fabs(ours[x] - (counts ? density_at(&u, x, kind) : 0));
                sum += kind == ENERGY ? ours[x] / (double)plain_sites(&u) : ours[x];
            }
            expect_below(densities[kind], error / (double)plain_sites(&u), 1e-14);
            expect_below("its sum", fabs(sum - flow.rows[0][flow_columns[kind]]), 1e-13);
        }
    }
}

enum { BOX = 14 };
#define RADIUS 3.0

/* The integral of 1 / (s^2 + y^2) along a link that starts at y. */
static double along_link(double y, double s)
{
    return (atan((y + 1) / s) - atan(y / s)) / s;
}

/* An instanton in singular gauge at the centre of the box (Phys. Rev. D14, 3432). Along a link its
 * potential keeps its direction in the algebra, so it integrates exactly. */
static struct mat instanton_link(const int x[4], int mu, int colors)
{
    double y[4], b[3], across2 = 0;
    for (int d = 0; d < 4; d++) {
        y[d] = x[d] - (BOX - 1) / 2.0;
        across2 += d == mu ? 0 : y[d] * y[d];
    }
    for (int a = 0; a < 3; a++)
        b[a] = mu == 3             ? y[a]
               : mu == a           ? -y[3]
               : mu == (a + 1) % 3 ? y[(a + 2) % 3]
                                   : -y[(a + 1) % 3];
    const double angle =
        along_link(y[mu], sqrt(across2)) - along_link(y[mu], sqrt(across2 + RADIUS * RADIUS));
    const double size = sqrt(across2), c = cos(angle * size);
    const double complex s = -I * sin(angle * size) / size;
    struct mat u = mat_diagonal(colors, (double complex[]){c + s * b[2], c - s * b[2], 1});
    u.e[0][1] = s * (b[0] - I * b[1]);
    u.e[1][0] = s * (b[0] + I * b[1]);
    return u;
}

/* The bounds allow for a radius of only three spacings, in a box of under five radii. */
static void instanton(int colors)
{
    const int dims[4] = {BOX, BOX, BOX, BOX}, middle = BOX / 2;
    struct plain_field u = new_field(dims, colors, 0);
    for (size_t link = 0; link < link_count(&u); link++) {
        int x[4];
        coordinates_of(dims, link / 4, x);
        set_link(&u, link, instanton_link(x, (int)(link % 4), colors));
    }
    const double *ours = density_of(&u, IMPROVED_CHARGE);
    double charge = 0;
    for (size_t x = 0; x < plain_sites(&u); x++)
        charge += ours[x];
    const double exact = 6 / (M_PI * M_PI) * pow(RADIUS / (1 + RADIUS * RADIUS), 4);
    const double central = ours[site_at(dims, (int[]){middle, middle, middle, middle})];
    expect_below("charge", fabs(fabs(charge) - 1), 0.02);
    expect_below("density next to the centre", fabs(fabs(central) / exact - 1), 0.1);
}

int main(int argc, char **argv)
{
    static const struct property properties[] = {{"paths", paths},
                                                 {"tiny-extents", tiny_extents},
                                                 {"open-boundary", open_boundary},
                                                 {"constant-links", constant_links},
                                                 {"density", density},
                                                 {"instanton", instanton},
                                                 {0}};
    return check_main(properties, argc, argv);
}
