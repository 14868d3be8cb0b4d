/* The mathematics of the tools, written as plainly as possible for the checks to compare with. */
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include "tests/support/plain.h"

enum { MAT_ROWS = 6 };

/* N x N, in the top left corner. */
struct mat {
    int n;
    double complex e[MAT_ROWS][MAT_ROWS];
};

struct mat mat_unit(int n);
struct mat mat_mul(struct mat a, struct mat b);
struct mat mat_dagger(struct mat a);
struct mat mat_scale(double complex factor, struct mat a);
struct mat mat_add(struct mat a, struct mat b);
struct mat mat_diagonal(int n, const double complex entries[3]); /* the third repeats */
struct mat mat_antihermitian(struct mat a);                      /* and traceless part */
double complex mat_trace(struct mat a);
double complex mat_det(struct mat a);
double mat_difference(struct mat a, struct mat b);

/* The largest of |det - 1| and the elements of a a^+ - 1. */
double mat_distance_from_group(struct mat a);

/* By a long Taylor series in extended precision. */
struct mat mat_exp(struct mat a);

/* One seeded stream for the whole program. */
double random_uniform(void);
struct mat random_hermitian(int n); /* traceless, with tr P^2 = 1 */
struct mat random_group_element(int n, double spread);
struct plain_field random_links(const int dims[4], int colors, double spread);

/* A link is numbered 4 site + mu. */
size_t link_count(const struct plain_field *field);
struct mat get_link(const struct plain_field *field, size_t link);
void set_link(struct plain_field *field, size_t link, struct mat u);

void coordinates_of(const int dims[4], size_t site, int x[4]);
size_t site_at(const int dims[4], const int x[4]); /* periodic */
size_t neighbour(const int dims[4], size_t site, int mu, int hops);

/* From the site, so many links along mu: backwards if they are negative. */
struct mat line_of(const struct plain_field *links, size_t site, int mu, int hops);

/* Zeroes the links from the last time slice to the first. */
void open_in_time(struct plain_field *links);

/* U_mu(x) -> g(x) U_mu(x) g(x + mu)^+, with g(x) the links 4 x of `rotations`. */
struct plain_field gauge_transformed(const struct plain_field *links,
                                     const struct plain_field *rotations);

double field_difference(const struct plain_field *a, const struct plain_field *b);

#endif
