/* each-damage START LENGTH END COMMAND... <FILE
 *
 * Pipes the file into the command: whole, which must succeed; then with each of the LENGTH bytes
 * from START changed in turn, and cut at every byte before END, which must give status 1. */
#include "tests/support/plain.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int status_with(char **command, const unsigned char *input, size_t bytes)
{
    int ends[2];
    if (pipe(ends) != 0 || write(ends[1], input, bytes) != (ssize_t)bytes || close(ends[1]) != 0)
        die("cannot fill a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, command[0], &actions, NULL, command, environ) != 0 ||
        waitpid(child, &status, 0) < 0)
        die("cannot run %s", command[0]);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int main(int argc, char **argv)
{
    static unsigned char file[4096]; /* which any pipe holds */
    const size_t bytes = fread(file, 1, sizeof file, stdin);
    if (argc < 5 || status_with(argv + 4, file, bytes) != 0)
        die("the whole file must be small, and be accepted");
    const size_t start = strtoul(argv[1], NULL, 10), length = strtoul(argv[2], NULL, 10);
    const size_t end = strtoul(argv[3], NULL, 10);
    if (length == 0 || start + length > end || end > bytes)
        die("the ranges do not lie in the file");
    for (size_t at = start; at < start + length; at++) {
        const unsigned char kept = file[at];
        file[at] = (unsigned char)(kept ^ 1U << at % 8);
        if (status_with(argv + 4, file, bytes) != 1)
            die("%s: not refused with byte %zu changed", argv[4], at);
        file[at] = kept;
    }
    for (size_t at = 0; at < end; at++)
        if (status_with(argv + 4, file, at) != 1)
            die("%s: not refused when cut to %zu bytes", argv[4], at);
    return 0;
}
