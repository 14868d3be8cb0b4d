#include "lib/device/device.h"

#include "lib/base/host.h"
#include "lib/base/text.h"

/* What a process pays for using a GPU at all, from start to exit. */
#define CUDA_START_SECONDS 0.4

static const struct backend *start_gpu(const struct resources *resources)
{
    static const struct backend *gpu;
    static const char *reason;
    if (!gpu && !reason)
        gpu = gpu_backend(resources->gpu_index, resources->local_rank, &reason);
    if (!gpu) {
        record_failure("%s", reason);
        locate_failure("no usable GPU");
    }
    return gpu;
}

const struct backend *device_for(const struct resources *resources, double cpu_seconds)
{
    if (resources->device == DEVICE_GPU)
        return start_gpu(resources);
    const struct backend *gpu = NULL;
    if (resources->device == DEVICE_AUTO && cpu_seconds > CUDA_START_SECONDS)
        gpu = start_gpu(resources);
    return gpu ? gpu : resources->cpu;
}

void device_launch(const struct backend *device, const struct site_job *job)
{
    device->sites[job->colors != 2](job); /* what is not about links suits either */
}

bool device_finish(const struct backend *device)
{
    const char *error = device->finish();
    return !error || fail("the GPU failed: %s", error);
}

bool device_may_hold(const struct backend *device, double bytes)
{
    enum { NOT_WORTH_ASKING = 16 << 20 };
    return device->is_gpu || bytes < NOT_WORTH_ASKING || bytes <= host_memory();
}

bool fail_memory(const struct backend *device, const char *what, double bytes)
{
    if (device->is_gpu)
        return fail("%s needs %s of memory, more than the GPU has free; try --device cpu", what,
                    byte_size(bytes).text);
    return fail("%s needs %s of memory, more than this process can get", what,
                byte_size(bytes).text);
}
