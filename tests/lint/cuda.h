/* Lets clang-tidy read the CUDA files as host code, whatever CUDA version it knows. */
#ifndef TESTS_LINT_CUDA_H
#define TESTS_LINT_CUDA_H

#include <cuda_runtime.h>
#include <device_launch_parameters.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): these are CUDA's names
#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __grid_constant__
#define __grid_constant__

void __syncthreads();
int __syncthreads_or(int condition);
unsigned __byte_perm(unsigned a, unsigned b, unsigned selector);
long long __double_as_longlong(double x);
double __longlong_as_double(long long bits);
double rsqrt(double x);
template <class T> T __shfl_xor_sync(unsigned lanes, T value, int distance);
template <class T> T __ldg(const T *at);
template <class T> T __ldcs(const T *at);
template <class T> void __stcs(T *at, T value);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#define CURAND_KERNEL_H_
struct curandStatePhilox4_32_10_t {
};
void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                 curandStatePhilox4_32_10_t *state);
double2 curand_uniform2_double(curandStatePhilox4_32_10_t *state);

#endif
