/* The failure of a system call, as a GError. */
#pragma once

#include <errno.h>
#include <gio/gio.h>

/* Returns FALSE, for a caller that fails with it. */
static inline gboolean
hl_set_error_from_errno (GError **error)
{
  int number = errno;

  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (number), g_strerror (number));
  return FALSE;
}
