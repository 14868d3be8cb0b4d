/* What a tool leaves behind: no temporary file, unless it is killed outright, and after a failure a
 * mark in the stream that it should have fed. */
#ifndef LIB_BASE_TEMPORARY_H
#define LIB_BASE_TEMPORARY_H

#include <stdbool.h>
#include <sys/types.h>

/* Readers of fields and of tables both refuse a stream that has this line. */
#define FAILURE_MARK "FAILED: this stream is incomplete\n"

/* Creates a hidden file beside `target`, as open(2) would with that mode. Returns its descriptor
 * and path, or -1 with errno set. */
int temporary_beside(const char *target, mode_t mode, char **path);

/* Frees `path`, once the file has been renamed or removed. */
void temporary_forget(char *path);

/* A file without a name: beside `target`, or -1 with errno set; and in $TMPDIR, or -1 after `fail`.
 */
int temporary_unnamed(const char *target);
int temporary_spool(void);

/* Whether it is a pipe, or a file that `>` has opened. */
bool takes_failure_mark(int fd);

/* While it is owed, a failure puts FAILURE_MARK on standard output, if that takes it. */
void owe_failure_mark(bool owed);

/* Removes the files and leaves the mark. Safe in a signal handler. */
void clean_up(void);

/* Makes signals and `exit` clean up. A closed pipe then ends the tool quietly. */
void clean_up_at_end(void);

#endif
