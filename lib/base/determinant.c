#include "lib/base/determinant.h"

#include <complex.h>

double complex determinant_in_place(double complex *matrix, int n)
{
    double complex result = 1;
    for (int k = 0; k < n && result != 0; k++) {
        int pivot = k;
        for (int i = k + 1; i < n; i++)
            if (cabs(matrix[i * n + k]) > cabs(matrix[pivot * n + k]))
                pivot = i;
        for (int j = k; j < n; j++) {
            const double complex kept = matrix[k * n + j];
            matrix[k * n + j] = matrix[pivot * n + j];
            matrix[pivot * n + j] = kept;
        }
        result *= pivot == k ? matrix[k * n + k] : -matrix[k * n + k];
        for (int i = k + 1; i < n && result != 0; i++) {
            const double complex factor = matrix[i * n + k] / matrix[k * n + k];
            for (int j = k + 1; j < n; j++)
                matrix[i * n + j] -= factor * matrix[k * n + j];
        }
    }
    return result;
}
