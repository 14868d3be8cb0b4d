/* Low-storage Runge-Kutta schemes on the group (arXiv:2101.05320). A stage is
 * X <- a step Z + b X, U <- exp(X) U. */
#ifndef LIB_FLOW_SCHEME_H
#define LIB_FLOW_SCHEME_H

enum { MOST_STAGES = 6 };

/* In Williamson's form: D <- A D + step Z, U <- exp(B D) U. */
struct scheme {
    int stages;
    double williamson_a[MOST_STAGES], williamson_b[MOST_STAGES];
    double stable; /* the largest step times decay rate that does not grow */
};

extern const struct scheme fixed_scheme, adaptive_scheme;

void scheme_stage(const struct scheme *scheme, int stage, double *a, double *b);

/* Weights of the last stage's step Z, of the X before it and of the first X. Their sum is
 * step^3 Z'' / 6 to leading order: the error of a scheme of second order. */
void scheme_error_weights(const struct scheme *scheme, double weights[3]);

#endif
