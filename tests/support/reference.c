#include "tests/support/reference.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#define FOR_ENTRIES(a)              \
    for (int i = 0; i < (a).n; i++) \
        for (int j = 0; j < (a).n; j++)

struct mat mat_diagonal(int n, const double complex entries[3])
{
    struct mat m = {.n = n};
    for (int i = 0; i < n; i++)
        m.e[i][i] = entries[i < 2 ? i : 2];
    return m;
}

struct mat mat_unit(int n)
{
    return mat_diagonal(n, (double complex[]){1, 1, 1});
}

struct mat mat_mul(struct mat a, struct mat b)
{
    struct mat m = {.n = a.n};
    FOR_ENTRIES (m)
        for (int k = 0; k < m.n; k++)
            m.e[i][j] += a.e[i][k] * b.e[k][j];
    return m;
}

struct mat mat_dagger(struct mat a)
{
    struct mat m = {.n = a.n};
    FOR_ENTRIES (m)
        m.e[i][j] = conj(a.e[j][i]);
    return m;
}

struct mat mat_scale(double complex factor, struct mat a)
{
    FOR_ENTRIES (a)
        a.e[i][j] *= factor;
    return a;
}

struct mat mat_add(struct mat a, struct mat b)
{
    FOR_ENTRIES (a)
        a.e[i][j] += b.e[i][j];
    return a;
}

double complex mat_trace(struct mat a)
{
    double complex trace = 0;
    for (int i = 0; i < a.n; i++)
        trace += a.e[i][i];
    return trace;
}

/* By elimination, in extended precision. */
double complex mat_det(struct mat a)
{
    long double complex rows[MAT_ROWS][MAT_ROWS] = {{0}}, det = 1;
    FOR_ENTRIES (a)
        rows[i][j] = a.e[i][j];
    for (int k = 0; k < a.n; k++) {
        for (int i = k + 1; i < a.n; i++) {
            const bool swaps = cabsl(rows[i][k]) > cabsl(rows[k][k]);
            for (int j = a.n - 1; j >= k; j--) {
                const long double complex upper = rows[k][j], lower = rows[i][j];
                rows[k][j] = swaps ? lower : upper;
                rows[i][j] = swaps ? -upper : lower;
            }
            for (int j = a.n - 1; j > k && rows[i][k] != 0; j--)
                rows[i][j] -= rows[i][k] / rows[k][k] * rows[k][j];
        }
        det *= rows[k][k];
    }
    return (double complex)det;
}

static double worse(double largest, double complex difference)
{
    return isnan(cabs(difference)) ? INFINITY : fmax(largest, cabs(difference));
}

double mat_difference(struct mat a, struct mat b)
{
    double largest = 0;
    FOR_ENTRIES (a)
        largest = worse(largest, a.e[i][j] - b.e[i][j]);
    return largest;
}

double mat_distance_from_group(struct mat a)
{
    return worse(mat_difference(mat_mul(a, mat_dagger(a)), mat_unit(a.n)), mat_det(a) - 1);
}

typedef long double complex long_mat[MAT_ROWS][MAT_ROWS];

static void long_product(int n, long_mat a, long_mat b, long double factor)
{
    long_mat product;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            long double complex sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i][k] * b[k][j];
            product[i][j] = factor * sum;
        }
    for (int i = 0; i < n; i++)
        memcpy(a[i], product[i], (size_t)n * sizeof **product);
}

struct mat mat_exp(struct mat a)
{
    const int halvings = (int)fmax(0, ceil(log2(1 + mat_difference(a, (struct mat){.n = a.n}))));
    long_mat x = {{0}}, sum = {{0}};
    FOR_ENTRIES (a)
        x[i][j] = a.e[i][j] * ldexp(1, -halvings);
    for (int order = 40; order > 0; order--) {
        long_product(a.n, sum, x, 1.0L / order);
        for (int i = 0; i < a.n; i++)
            sum[i][i] += 1;
    }
    for (int k = 0; k < halvings; k++)
        long_product(a.n, sum, sum, 1);
    FOR_ENTRIES (a)
        a.e[i][j] = (double complex)sum[i][j];
    return a;
}

struct mat mat_antihermitian(struct mat a)
{
    a = mat_scale(0.5, mat_add(a, mat_scale(-1, mat_dagger(a))));
    return mat_add(a, mat_scale(-mat_trace(a) / a.n, mat_unit(a.n)));
}

double random_uniform(void)
{
    static uint64_t state = 2027;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(state >> 11) * 0x1p-53;
}

struct mat random_hermitian(int n)
{
    struct mat m = {.n = n};
    FOR_ENTRIES (m) {
        m.e[i][j] = random_uniform() - 0.5;
        m.e[i][j] += I * (random_uniform() - 0.5);
    }
    m = mat_add(m, mat_dagger(m));
    m = mat_add(m, mat_scale(-mat_trace(m) / n, mat_unit(n)));
    return mat_scale(1 / sqrt(creal(mat_trace(mat_mul(m, m)))), m);
}

struct mat random_group_element(int n, double spread)
{
    return mat_exp(mat_scale(I * spread, random_hermitian(n)));
}

struct plain_field random_links(const int dims[4], int colors, double spread)
{
    struct plain_field field = new_field(dims, colors, 0);
    for (size_t link = 0; link < link_count(&field); link++)
        set_link(&field, link, random_group_element(colors, spread));
    return field;
}

size_t link_count(const struct plain_field *field)
{
    return 4 * plain_sites(field);
}

struct mat get_link(const struct plain_field *field, size_t link)
{
    struct mat u = {.n = field->colors};
    FOR_ENTRIES (u)
        u.e[i][j] = field->values[link * (size_t)(u.n * u.n) + (size_t)(i * u.n + j)];
    return u;
}

void set_link(struct plain_field *field, size_t link, struct mat u)
{
    FOR_ENTRIES (u)
        field->values[link * (size_t)(u.n * u.n) + (size_t)(i * u.n + j)] = u.e[i][j];
}

void coordinates_of(const int dims[4], size_t site, int x[4])
{
    for (int d = 0; d < 4; site /= (size_t)dims[d++])
        x[d] = (int)(site % (size_t)dims[d]);
}

size_t site_at(const int dims[4], const int x[4])
{
    size_t site = 0;
    for (int d = 3; d >= 0; d--)
        site = site * (size_t)dims[d] + (size_t)((x[d] % dims[d] + dims[d]) % dims[d]);
    return site;
}

size_t neighbour(const int dims[4], size_t site, int mu, int hops)
{
    int x[4];
    coordinates_of(dims, site, x);
    x[mu] += hops;
    return site_at(dims, x);
}

struct mat line_of(const struct plain_field *links, size_t site, int mu, int hops)
{
    struct mat line = mat_unit(links->colors);
    for (int k = hops < 0 ? hops : 0; k < 0 || k < hops; k++)
        line = mat_mul(line, get_link(links, 4 * neighbour(links->dims, site, mu, k) + (size_t)mu));
    return hops < 0 ? mat_dagger(line) : line;
}

void open_in_time(struct plain_field *links)
{
    const size_t count = link_count(links);
    for (size_t link = count - count / (size_t)links->dims[3] + 3; link < count; link += 4)
        set_link(links, link, (struct mat){.n = links->colors});
}

struct plain_field gauge_transformed(const struct plain_field *links,
                                     const struct plain_field *rotations)
{
    struct plain_field result = new_field(links->dims, links->colors, 0);
    for (size_t link = 0; link < link_count(links); link++) {
        const size_t site = link / 4, ahead = neighbour(links->dims, site, (int)(link % 4), 1);
        set_link(&result, link,
                 mat_mul(mat_mul(get_link(rotations, 4 * site), get_link(links, link)),
                         mat_dagger(get_link(rotations, 4 * ahead))));
    }
    return result;
}

double field_difference(const struct plain_field *a, const struct plain_field *b)
{
    double largest = a->count == b->count ? 0 : INFINITY;
    for (size_t i = 0; i < a->count && i < b->count; i++)
        largest = worse(largest, a->values[i] - b->values[i]);
    return largest;
}
