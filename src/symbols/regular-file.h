/* Opening paths that a recording names, which may lead to devices and pipes. */
#pragma once

#include <glib.h>

/* A descriptor for reading, or -1 with errno set; EINVAL means that it is no regular file. */
int hl_regular_file_open (const char *path);
