/* The GPU's memory and launches. Shared memory is pinned host memory, which kernels read and
 * write across the bus, so streamed chunks need no separate copies.
 */
#include "kernels/backend.h"
#include "kernels/cuda/launch.h"
#include "kernels/cuda/limits.h"

#include <math.h>

const char gpu_build[] = CUDA_BUILD;

static int device;
static struct cudaDeviceProp properties;
static cudaStream_t copy_stream;

const struct cudaDeviceProp *cuda_properties(void)
{
    return &properties;
}

/* CUDA keeps the current device, and the last error, for each host thread. */
static void use_device(void)
{
    cudaSetDevice(device);
}

void cuda_launch(const void *kernel, int blocks, dim3 threads, size_t shared_bytes,
                 const void *first_argument, const void *second_argument)
{
    void *arguments[] = {(void *)first_argument, (void *)second_argument};
    use_device();
    if (shared_bytes > properties.sharedMemPerBlock / 2) /* the kernel may have some of its own */
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             (int)fmax((double)shared_bytes, (double)properties.sharedMemPerBlock));
    if (blocks > 0)
        cudaLaunchKernel(kernel, dim3((unsigned)blocks), threads, arguments, shared_bytes,
                         cudaStreamPerThread);
}

static void *allocate(enum memory memory, size_t bytes)
{
    void *block = NULL;
    use_device();
    if ((memory == MEMORY_SHARED ? cudaMallocHost(&block, bytes) : cudaMalloc(&block, bytes)) ==
        cudaSuccess)
        return block;
    cudaGetLastError(); /* the caller reports it */
    return NULL;
}

static void release(enum memory memory, void *block)
{
    use_device();
    if (memory == MEMORY_SHARED)
        cudaFreeHost(block);
    else
        cudaFree(block);
}

static void clear(void *block, size_t bytes)
{
    use_device();
    cudaMemsetAsync(block, 0, bytes, cudaStreamPerThread);
}

static void copy(void *to, const void *from, size_t bytes)
{
    use_device();
    cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, copy_stream);
    cudaStreamSynchronize(copy_stream);
}

static const char *finish(void)
{
    use_device();
    cudaStreamSynchronize(cudaStreamPerThread);
    const cudaError_t error = cudaPeekAtLastError();
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}

static __global__ void probe(void)
{
}

const struct backend *gpu_backend(int index, int local_rank, const char **reason)
{

    static const struct backend backend = {
        properties.name, true, CUDA_SITE_REALS, allocate,        release,
        clear,           copy, finish,          LAUNCHERS(cuda),
    };
    struct cudaFuncAttributes attributes;
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess) {
        index = index < 0 ? local_rank % count : index;
        error = cudaSetDevice(index);
    }
    if (error == cudaSuccess)
        error = cudaStreamCreateWithFlags(&copy_stream, cudaStreamNonBlocking);
    if (error == cudaSuccess)
        error = cudaGetDeviceProperties(&properties, index);
    if (error == cudaSuccess) /* fails on a GPU for which the build has no code */
        error = cudaFuncGetAttributes(&attributes, (const void *)probe);
    if (error != cudaSuccess) {
        *reason = error == cudaErrorInsufficientDriver
                      ? "there is no NVIDIA driver, or it is older than this build's CUDA"
                      : cudaGetErrorString(error);
        return NULL;
    }
    device = index;
    return &backend;
}
