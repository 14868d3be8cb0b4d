/* The CPU's memory, and the choice among the instruction sets that were compiled. */
#include "kernels/backend.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A site lies twice on a thread's stack. */
enum { CPU_SITE_REALS = 65536 };

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static void *allocate(enum memory memory, size_t bytes)
{
    (void)memory;
    void *block = NULL;
    if (posix_memalign(&block, bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, bytes) != 0)
        return NULL;
    if (bytes >= HUGE_PAGE)
        madvise(block, bytes, MADV_HUGEPAGE);
    return block;
}

static void release(enum memory memory, void *block)
{
    (void)memory;
    free(block);
}

static void clear(void *block, size_t bytes)
{
    memset(block, 0, bytes);
}

static void copy(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

static const char *finish(void)
{
    return NULL;
}

#define BACKEND(set)                                                                        \
    {                                                                                       \
#set, false, CPU_SITE_REALS, allocate, release, clear, copy, finish, LAUNCHERS(set) \
    }

const struct backend *cpu_backend(const char *instruction_set)
{
    static const struct backend portable = BACKEND(portable);
#ifdef __x86_64__
    static const struct backend avx2 = BACKEND(avx2), avx512 = BACKEND(avx512);
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool has_avx512 =
        __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    const struct backend *usable[] = {has_avx512 ? &avx512 : NULL, has_avx2 ? &avx2 : NULL,
                                      &portable};
#else
    const struct backend *usable[] = {&portable};
#endif
    for (size_t i = 0; i < sizeof usable / sizeof usable[0]; i++)
        if (usable[i] && (!instruction_set || strcmp(instruction_set, usable[i]->name) == 0))
            return usable[i];
    return NULL;
}
