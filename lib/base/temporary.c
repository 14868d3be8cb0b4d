#include "lib/base/temporary.h"

#include "lib/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* A tool has at most a field, two tables and a plot open. */
static char *_Atomic live[8];

void temporary_remove_all(void)
{
    for (size_t i = 0; i < COUNT_OF(live); i++) {
        const char *path = live[i];
        if (path)
            unlink(path);
    }
}

static void remove_and_die(int number)
{
    temporary_remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

void temporary_guard(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (signal(fatal[i], remove_and_die) == SIG_IGN && fatal[i] != SIGPIPE)
            signal(fatal[i], SIG_IGN); /* as under nohup */
    signal(SIGXFSZ, SIG_IGN);          /* the write then fails, with a message */
    atexit(temporary_remove_all);
}

int temporary_beside(const char *target, char **path)
{
    const char *name = base_name(target);
    *path = formatted("%.*s.%.100s.XXXXXX", (int)(name - target), target, name);
    /* Listed first, so that no signal finds the file made but not listed. */
    for (size_t i = 0; i < COUNT_OF(live); i++) {
        char *vacant = NULL;
        if (atomic_compare_exchange_strong(&live[i], &vacant, *path))
            break;
    }
    const int fd = mkostemp(*path, O_CLOEXEC), error = errno;
    if (fd < 0) {
        temporary_forget(*path);
        *path = NULL;
    }
    errno = error;
    return fd;
}

void temporary_forget(char *path)
{
    for (size_t i = 0; i < COUNT_OF(live); i++)
        if (live[i] == path)
            live[i] = NULL;
    free(path);
}

int temporary_spool(void)
{
    const char *directory = getenv("TMPDIR");
    directory = directory && *directory ? directory : "/tmp";
    char *target = formatted("%s/%s", directory, tool_name), *path = NULL;
    const int fd = temporary_beside(target, &path);
    if (fd < 0) {
        record_system_failure(directory, "make a temporary file (set TMPDIR)");
    } else {
        unlink(path);
        temporary_forget(path);
    }
    free(target);
    return fd;
}
