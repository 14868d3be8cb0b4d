/* Finds a compiled form of a kernel among those that the linker has gathered. */
#include "kernels/backend.h"

extern const struct compiled_kernel *const first_kernel[] __asm__("__start_qcd_kernels");
extern const struct compiled_kernel *const end_of_kernels[] __asm__("__stop_qcd_kernels");

const struct compiled_kernel *find_kernel(const struct backend *backend, const char *name,
                                          int colors, enum arithmetic arithmetic)
{
    for (const struct compiled_kernel *const *at = first_kernel; at != end_of_kernels; at++) {
        const struct compiled_kernel *compiled = *at;
        if ((compiled->colors == 0 || compiled->colors == colors) &&
            compiled->arithmetic == arithmetic && strcmp(compiled->name, name) == 0 &&
            strcmp(compiled->target, backend->target) == 0)
            return compiled;
    }
    return NULL;
}

bool group_is_built(int colors)
{
    for (const struct compiled_kernel *const *at = first_kernel; at != end_of_kernels; at++)
        if (colors > 0 && (*at)->colors == colors)
            return true;
    return false;
}
