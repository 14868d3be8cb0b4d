/* The determinant of a complex matrix of any size. The kernels have their own for 2 and 3. */
#ifndef LIB_BASE_DETERMINANT_H
#define LIB_BASE_DETERMINANT_H

/* `matrix` holds n rows of n numbers, and is overwritten. */
double _Complex determinant_in_place(double _Complex *matrix, int n);

#endif
