/* Exact properties of the heatbath and of overrelaxation. */
#include "tests/support/check.h"

#include <math.h>

static struct plain_field chain(const int dims[4], int colors, double beta, const char *options)
{
    const struct plain_field shape = new_field(dims, colors, 0);
    return run_tool(&shape, "qcd-heatbath --seed 1 --lattice %dx%dx%dx%d --colors %d --beta %g %s",
                    dims[0], dims[1], dims[2], dims[3], colors, beta, options);
}

static struct mat link_at(const struct plain_field *links, size_t site, int mu)
{
    return get_link(links, 4 * site + (size_t)mu);
}

/* The sum of the six plaquettes that begin with this link. */
static struct mat plaquettes_of(const struct plain_field *links, size_t link)
{
    const int mu = (int)(link % 4), *dims = links->dims;
    const size_t x = link / 4, ahead = neighbour(dims, x, mu, 1);
    struct mat staples = mat_scale(0, mat_unit(links->colors));
    for (int nu = 0; nu < 4; nu++) {
        if (nu == mu)
            continue;
        const size_t above = neighbour(dims, x, nu, 1), below = neighbour(dims, x, nu, -1);
        const struct mat up = mat_mul(link_at(links, x, nu), link_at(links, above, mu));
        const struct mat down =
            mat_mul(link_at(links, below, mu), link_at(links, neighbour(dims, ahead, nu, -1), nu));
        staples = mat_add(staples, mat_mul(link_at(links, ahead, nu), mat_dagger(up)));
        staples = mat_add(staples, mat_mul(mat_dagger(down), link_at(links, below, nu)));
    }
    return mat_mul(get_link(links, link), staples);
}

static double plaquette(const struct plain_field *links)
{
    double sum = 0;
    for (size_t link = 0; link < link_count(links); link++)
        sum += creal(mat_trace(plaquettes_of(links, link)));
    return sum / (6 * links->colors * (double)link_count(links));
}

/* It moves the links and keeps the action, unless two links of a plaquette change at once. */
static void overrelaxation(int colors)
{
    static const int shapes[][4] = {{4, 6, 2, 8}, {3, 4, 6, 2}, {4, 6, 2, 5}, {3, 5, 7, 9}};
    for (int s = 0; s < 4; s++) {
        const struct plain_field before =
            chain(shapes[s], colors, 3, "--thermalise 1 --overrelax 0");
        const struct plain_field after =
            chain(shapes[s], colors, 3, "--thermalise 1 --overrelax 1");
        expect_below("change of the plaquette", fabs(plaquette(&after) - plaquette(&before)),
                     1e-13);
        expect_below("nearness of the links", 1 / field_difference(&after, &before), 1);
    }
}

/* The bound is six standard errors of the plaquette of random SU(2) links. */
static void starts(int colors)
{
    const int dims[4] = {4, 6, 5, 7};
    const struct plain_field cold = chain(dims, colors, 3, "--thermalise 0");
    const struct plain_field hot = chain(dims, colors, 3, "--thermalise 0 --start hot");
    expect_below("cold", fabs(plaquette(&cold) - 1), 1e-15);
    expect_below("hot", fabs(plaquette(&hot)), 0.042);
}

/* In equilibrium, rotating one link within an SU(2) subgroup gives Re tr of its plaquettes the
 * form c + k a, where a has the density sqrt(1 - a^2) exp(alpha a) with alpha = beta k / N. By
 * parts, the mean of alpha (1 - a^2) - 3 a then vanishes. The couplings take alpha from about 0.5
 * to 5. The bound is five standard errors, which four links to a plaquette double. */
static void local_equilibrium(int colors)
{
    static const double betas[2][3] = {{0.3, 0.7, 1.5}, {0.6, 1.5, 3.5}};
    for (int b = 0; b < 3; b++) {
        const double beta = betas[colors > 2][b] * fmax(1, colors * colors / 9.0);
        const struct plain_field links =
            chain((int[]){12, 10, 9, 14}, colors, beta, "--start hot --thermalise 8 --overrelax 0");
        double sum = 0, squares = 0, count = 0;
        for (size_t link = 0; link < link_count(&links); link++) {
            const struct mat w = plaquettes_of(&links, link);
            double term = 0;
            for (int i = 0; i < colors; i++)
                for (int j = 0; j < i; j++) {
                    const double complex diagonal = w.e[i][i] + conj(w.e[j][j]);
                    const double k = hypot(cabs(diagonal), cabs(w.e[i][j] - conj(w.e[j][i])));
                    const double a = creal(diagonal) / k;
                    term += beta * k / colors * (1 - a * a) - 3 * a;
                }
            sum += term, squares += term * term, count++;
        }
        expect_below("mean by parts", fabs(sum / count), 5 * 2 * sqrt(squares) / count);
    }
}

int main(int argc, char **argv)
{
    static const struct property properties[] = {{"overrelaxation", overrelaxation},
                                                 {"starts", starts},
                                                 {"local-equilibrium", local_equilibrium},
                                                 {0}};
    return check_main(properties, argc, argv);
}
