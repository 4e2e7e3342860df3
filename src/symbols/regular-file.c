#include "symbols/regular-file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

int
hl_regular_file_open (const char *path)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return -1;
  if (!S_ISREG (status.st_mode))
    {
      errno = EINVAL;
      return -1;
    }
  return open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}
