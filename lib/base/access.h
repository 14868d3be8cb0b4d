/* Who may use a file that takes the place of another. */
#ifndef LIB_BASE_ACCESS_H
#define LIB_BASE_ACCESS_H

#include "lib/base/message.h"

#include <sys/stat.h>

/* Gives the private file `fd` the owner, group, mode, ACL and extended attributes of `path`, whose
 * status is `old`. Where the group cannot be kept it gives less, so that nobody gains access. */
MUST_CHECK bool access_copy(int fd, const char *path, const struct stat *old);

#endif
