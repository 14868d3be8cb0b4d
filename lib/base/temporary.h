/* Temporary files that do not outlive the tool, unless it is killed outright. */
#ifndef LIB_BASE_TEMPORARY_H
#define LIB_BASE_TEMPORARY_H

/* Creates a hidden file beside `target`. Returns its descriptor and path, or -1 with errno set. */
int temporary_beside(const char *target, char **path);

/* Frees `path`, once the file has been renamed or removed. */
void temporary_forget(char *path);

/* A file without a name in $TMPDIR, or -1 after `fail`. */
int temporary_spool(void);

/* Removes them all. Safe in a signal handler. */
void temporary_remove_all(void);

/* Makes signals and `exit` remove them. A closed pipe then ends the tool quietly. */
void temporary_guard(void);

#endif
