#include "perfdata/read/input.h"

#include "perfdata/read/bounds.h"
#include "perfdata/read/container.h"
#include "perfdata/read/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK_SIZE HL_MIB

static gboolean
fail_with_errno (GError **error, int cause)
{
  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (cause), g_strerror (cause));
  return FALSE;
}

static gboolean
fail_to_open (const char *path, int cause, GError **error)
{
  struct stat status;
  struct passwd entry;
  struct passwd *owner = NULL;
  char strings[1024];

  if (cause == EACCES && stat (path, &status) == 0 && status.st_uid != geteuid ())
    getpwuid_r (status.st_uid, &entry, strings, sizeof strings, &owner);
  if (owner == NULL)
    return fail_with_errno (error, cause);

  g_autofree char *quoted = g_shell_quote (path);
  g_autofree char *word = g_filename_display_name (quoted);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
               _ ("It belongs to %s, and you have no permission to read it. To make it yours, run: "
                  "sudo chown -R $USER %s"),
               owner->pw_name, word);
  return FALSE;
}

/* Not blocking, since opening a FIFO would wait for its writer beyond the reach of cancellation. */
static int
open_for_reading (const char *path, GError **error)
{
  int fd = g_str_equal (path, "-") ? fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                   : open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

  if (fd < 0)
    fail_to_open (path, errno, error);
  return fd;
}

static gboolean
poll_input (int fd, int timeout_ms, GCancellable *cancellable)
{
  GPollFD fds[2] = { { .fd = fd, .events = G_IO_IN } };
  gboolean has_cancel_fd = g_cancellable_make_pollfd (cancellable, &fds[1]);

  g_poll (fds, has_cancel_fd ? 2 : 1, timeout_ms);
  if (has_cancel_fd)
    g_cancellable_release_fd (cancellable);
  return fds[0].revents != 0;
}

static GBytes *
read_descriptor (gpointer data, GCancellable *cancellable, GError **error)
{
  const HlInput *input = data;
  g_autofree guint8 *buffer = g_malloc (CHUNK_SIZE);

  while (!g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      if (!poll_input (input->fd, -1, cancellable))
        continue;

      gssize size = read (input->fd, buffer, CHUNK_SIZE);
      if (size > 0)
        return g_bytes_new_take (g_realloc (g_steal_pointer (&buffer), size), size);
      if (size == 0)
        break;
      if (errno != EINTR && errno != EAGAIN)
        {
          fail_with_errno (error, errno);
          break;
        }
    }
  return NULL;
}

/* Returns NULL only on failure. */
static GBytes *
read_start (HlInput *input, GCancellable *cancellable, GError **error)
{
  g_autoptr (GByteArray) start = g_byte_array_new ();
  GError *read_error = NULL;

  while (start->len < HL_PIPE_HEADER_SIZE)
    {
      g_autoptr (GBytes) chunk = input->next_chunk (input->data, cancellable, &read_error);

      if (chunk == NULL)
        break;
      g_byte_array_append (start, g_bytes_get_data (chunk, NULL), g_bytes_get_size (chunk));
    }
  if (read_error != NULL)
    {
      g_propagate_error (error, read_error);
      return NULL;
    }
  return g_byte_array_free_to_bytes (g_steal_pointer (&start));
}

static gboolean
add_file (HlInput *input, int fd, GError **error)
{
  HlMapping *file = fd >= 0 ? hl_mapping_new (fd, error) : NULL;

  if (file != NULL)
    g_ptr_array_add (input->files, file);
  return file != NULL;
}

/* Only the pipe layout can be read as it comes. Anything else is put into a file first. */
static gboolean
open_stream (HlInput *input, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) start = read_start (input, cancellable, error);
  HlLayout layout = HL_LAYOUT_FILE;
  gboolean swap;

  if (start == NULL)
    return FALSE;

  gsize size;
  const guint8 *bytes = g_bytes_get_data (start, &size);
  if (!hl_unpack_recognizes (bytes, size)
      && !hl_container_identify (bytes, size, &layout, &swap, error))
    return FALSE;
  if (layout == HL_LAYOUT_FILE)
    return add_file (input,
                     hl_unpack (start, read_descriptor, input, &input->is_cut, cancellable, error),
                     error);

  /* A recorder loses samples while it waits for a full pipe. */
  fcntl (input->fd, F_SETPIPE_SZ, CHUNK_SIZE);
  input->first_chunk = g_steal_pointer (&start);
  input->started = TRUE;
  return TRUE;
}

static gboolean
is_plain_file (int fd)
{
  struct stat status;
  guint8 start[HL_PIPE_HEADER_SIZE];
  gssize size = fstat (fd, &status) == 0 && S_ISREG (status.st_mode) && status.st_size > 0
                    ? pread (fd, start, sizeof start, 0)
                    : -1;

  return size >= 0 && !hl_unpack_recognizes (start, size);
}

static gboolean
open_path (HlInput *input, const char *path, GCancellable *cancellable, GError **error)
{
  if ((input->fd = open_for_reading (path, error)) < 0)
    return FALSE;
  if (isatty (input->fd))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("It is a terminal. Pipe a recording into it, or name a file"));
      return FALSE;
    }
  if (!is_plain_file (input->fd))
    return open_stream (input, cancellable, error);
  return add_file (input, g_steal_fd (&input->fd), error);
}

static gboolean
open_directory (HlInput *input, const char *path, GCancellable *cancellable, GError **error)
{
  g_autofree char *main_file = g_build_filename (path, "data", NULL);

  if (access (path, R_OK | X_OK) != 0)
    return fail_to_open (path, errno, error);
  if (!g_file_test (main_file, G_FILE_TEST_IS_REGULAR))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY,
                           _ ("It is a folder, and not one that a recorder has made"));
      return FALSE;
    }
  input->folder = g_strdup (path);
  input->is_folder = TRUE;
  return open_path (input, main_file, cancellable, error);
}

HlInput *
hl_input_new_for_chunks (HlChunkFunc next_chunk, gpointer data)
{
  HlInput *input = g_new0 (HlInput, 1);

  input->files = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_mapping_free);
  input->next_chunk = next_chunk;
  input->data = data;
  input->fd = -1;
  return input;
}

HlInput *
hl_input_new_for_path (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (HlInput) input = hl_input_new_for_chunks (read_descriptor, NULL);
  g_autofree char *name = g_path_get_basename (path);

  input->data = input;
  if (!g_str_equal (path, "-") && g_file_test (path, G_FILE_TEST_IS_DIR))
    return open_directory (input, path, cancellable, error) ? g_steal_pointer (&input) : NULL;

  /* A file chooser leads to the main file of a directory more readily than to the directory. */
  if (g_str_equal (name, "data"))
    input->folder = g_path_get_dirname (path);
  return open_path (input, path, cancellable, error) ? g_steal_pointer (&input) : NULL;
}

void
hl_input_free (HlInput *input)
{
  g_ptr_array_unref (input->files);
  g_free (input->folder);
  g_clear_pointer (&input->first_chunk, g_bytes_unref);
  if (input->fd >= 0)
    close (input->fd);
  g_free (input);
}

gboolean
hl_input_add_thread_files (HlInput *input, GError **error)
{
  g_autoptr (GDir) folder = g_dir_open (input->folder, 0, error);
  const char *name;

  if (folder == NULL)
    return FALSE;
  while ((name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *path = g_build_filename (input->folder, name, NULL);

      if (g_str_has_prefix (name, "data.")
          && g_ascii_string_to_unsigned (name + strlen ("data."), 10, 0, G_MAXUINT, NULL, NULL)
          && g_file_test (path, G_FILE_TEST_IS_REGULAR)
          && !add_file (input, open_for_reading (path, error), error))
        return FALSE;
    }
  for (guint i = 0; i < input->files->len; i++)
    hl_mapping_share_budget (input->files->pdata[i], input->files->len);
  return TRUE;
}

GBytes *
hl_input_dup_kallsyms (const HlInput *input)
{
  g_autofree char *path = g_build_filename (input->folder, "kcore_dir", "kallsyms", NULL);
  char *text;
  gsize size;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)
      || !g_file_get_contents (path, &text, &size, NULL))
    return NULL;
  return g_bytes_new_take (text, size);
}

GBytes *
hl_input_read (HlInput *input, GCancellable *cancellable, GError **error)
{
  if (input->first_chunk != NULL)
    return g_steal_pointer (&input->first_chunk);
  if (input->started)
    return input->next_chunk (input->data, cancellable, error);
  input->started = TRUE;
  return read_start (input, cancellable, error);
}

HlInputState
hl_input_wait (const HlInput *input, int timeout_ms)
{
  if (input->fd < 0)
    return HL_INPUT_UNKNOWN;
  return input->first_chunk != NULL || poll_input (input->fd, timeout_ms, NULL) ? HL_INPUT_READY
                                                                                : HL_INPUT_IDLE;
}
