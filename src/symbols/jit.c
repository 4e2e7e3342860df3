#include "symbols/jit.h"

#include "symbols/jit-formats.h"
#include "symbols/regular-file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOOK_INTERVAL_NS 10000000
#define READ_SIZE (1 << 18)
#define MAX_ENTRY_SIZE (64 << 20)

struct HlJit
{
  gint32 pid;
  const HlMachine **machine;
  guint *generation;

  GMutex lock;
  HlJitCode *code;
  char *dump_path; /* NULL to read perf-PID.map */
  HlJitDump dump;
  gint64 started_ns;
  int fd;
  GByteArray *unparsed;
  gboolean finished, restored;
  guint64 looked_ns;
  gboolean missed; /* a name was asked for in vain, so more of them are news */
};

HlJit *
hl_jit_new (gint32 pid, const HlMachine **machine, guint *generation)
{
  HlJit *jit = g_new (HlJit, 1);

  *jit = (HlJit){ pid, machine, generation, .code = hl_jit_code_new (), .fd = -1 };
  g_mutex_init (&jit->lock);
  return jit;
}

static void
close_file (HlJit *jit)
{
  if (jit->fd >= 0)
    close (jit->fd);
  jit->fd = -1;
  g_clear_pointer (&jit->unparsed, g_byte_array_unref);
}

void
hl_jit_free (HlJit *jit)
{
  close_file (jit);
  hl_jit_dump_clear (&jit->dump);
  hl_jit_code_free (jit->code);
  g_mutex_clear (&jit->lock);
  g_free (jit->dump_path);
  g_free (jit);
}

/* The last of the numbers on the NSpid line is the one that the process knows itself by. */
static gint32
find_inner_pid (gint32 pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/status", pid);
  g_autofree char *status = NULL;
  char *line = g_file_get_contents (path, &status, NULL, NULL) ? strstr (status, "\nNSpid:") : NULL;
  char *last = line != NULL ? memrchr (line, '\t', strcspn (line + 1, "\n") + 1) : NULL;

  return last != NULL ? (gint32) g_ascii_strtoll (last, NULL, 10) : pid;
}

static int
open_below (HlJit *jit, const char *root, gint32 pid)
{
  g_autofree char *path = jit->dump_path != NULL
                              ? g_strconcat (root, jit->dump_path, NULL)
                              : g_strdup_printf ("%s/tmp/perf-%d.map", root, pid);

  return hl_regular_file_open (path);
}

/* Anyone may write to /tmp. */
static gboolean
has_trusted_owner (int fd, const char *process_folder)
{
  struct stat file, process;

  return fstat (fd, &file) == 0
         && (file.st_uid == 0 || file.st_uid == geteuid () || geteuid () == 0
             || (stat (process_folder, &process) == 0 && file.st_uid == process.st_uid));
}

static gint64
get_birth_ns (int fd)
{
  struct statx status;

  if (statx (fd, "", AT_EMPTY_PATH, STATX_BTIME, &status) != 0 || !(status.stx_mask & STATX_BTIME))
    return 0;
  return status.stx_btime.tv_sec * G_GINT64_CONSTANT (1000000000) + status.stx_btime.tv_nsec;
}

static void
open_file (HlJit *jit, const HlMachine *machine)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d", jit->pid);
  g_autofree char *root = g_strconcat (folder, "/root", NULL);

  if (machine->live && access (root, X_OK) == 0)
    jit->fd = open_below (jit, root, find_inner_pid (jit->pid));
  else if (machine->runs_our_kernel || machine->symfs[0] != '\0')
    jit->fd = open_below (jit, machine->symfs, jit->pid);
  if (jit->fd >= 0 && jit->dump_path == NULL && !has_trusted_owner (jit->fd, folder))
    close_file (jit);
  if (jit->fd < 0)
    return;
  jit->unparsed = g_byte_array_new ();
  jit->started_ns = get_birth_ns (jit->fd);
}

/* @time_ns is for functions that have no time of their own. */
static gboolean
read_more (HlJit *jit, guint64 time_ns)
{
  GByteArray *bytes = jit->unparsed;
  guint kept = bytes->len;

  if (kept > MAX_ENTRY_SIZE || jit->dump.invalid)
    return FALSE;
  g_byte_array_set_size (bytes, kept + READ_SIZE);

  gssize n_read = read (jit->fd, bytes->data + kept, READ_SIZE);

  g_byte_array_set_size (bytes, kept + (guint) MAX (n_read, 0));

  gsize used = jit->dump_path != NULL
                   ? hl_jit_dump_parse (&jit->dump, jit->code, bytes->data, bytes->len)
                   : hl_perf_map_parse (jit->code, (char *) bytes->data, bytes->len, time_ns);

  g_byte_array_remove_range (bytes, 0, (guint) used);
  return n_read > 0;
}

static void
catch_up (HlJit *jit)
{
  const HlMachine *machine = g_atomic_pointer_get (jit->machine);
  guint n_before = hl_jit_code_get_functions (jit->code)->len;
  /* A line that is new now was written a moment ago at most, and samples share this clock. */
  guint64 time_ns = jit->fd >= 0 ? (guint64) g_get_monotonic_time () * 1000 : 0;

  if (jit->finished)
    return;
  if (jit->fd < 0)
    open_file (jit, machine);
  while (jit->fd >= 0 && read_more (jit, time_ns))
    ;
  if (jit->missed && hl_jit_code_get_functions (jit->code)->len > n_before)
    {
      jit->missed = FALSE;
      g_atomic_int_inc (jit->generation);
    }
  jit->finished = !machine->live;
  if (jit->finished)
    close_file (jit);
}

void
hl_jit_set_dump (HlJit *jit, const char *path, guint64 time_ns)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jit->lock);

  if (jit->restored || g_strcmp0 (jit->dump_path, path) == 0)
    return;
  close_file (jit);
  hl_jit_dump_clear (&jit->dump);
  jit->dump = (HlJitDump){ .mapped_ns = time_ns };
  g_free (jit->dump_path);
  jit->dump_path = g_strdup (path);
  jit->finished = FALSE;
  catch_up (jit);
}

void
hl_jit_finish (HlJit *jit, gint32 pid)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jit->lock);

  if (pid != jit->pid || jit->fd < 0)
    return;
  catch_up (jit);
  close_file (jit);
  jit->finished = TRUE;
}

guint
hl_jit_get_epoch (HlJit *jit, guint64 time_ns)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jit->lock);

  if (jit->looked_ns == 0 || time_ns > jit->looked_ns + LOOK_INTERVAL_NS)
    {
      jit->looked_ns = MAX (time_ns, 1);
      catch_up (jit);
    }
  return hl_jit_code_count_replacements (jit->code, time_ns);
}

guint64
hl_jit_resolve (HlJit *jit, guint64 ip, guint64 time_ns)
{
  if (hl_jit_get_epoch (jit, time_ns) == 0)
    return ip;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jit->lock);

  return hl_jit_code_resolve (jit->code, ip, time_ns);
}

gint64
hl_jit_get_started_ns (HlJit *jit)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jit->lock);

  return jit->started_ns;
}

gboolean
hl_jit_has_names (HlJit *jit)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jit->lock);

  return hl_jit_code_get_functions (jit->code)->len > 0;
}

static HlJitFunction *
find_function (HlJit *jit, guint64 address)
{
  HlJitFunction *function = hl_jit_code_find (jit->code, address);

  if (function == NULL && jit->fd >= 0)
    {
      catch_up (jit);
      function = hl_jit_code_find (jit->code, address);
    }
  jit->missed |= function == NULL;
  return function;
}

gboolean
hl_jit_find_symbol (HlJit *jit, guint64 address, HlSymbol *symbol)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jit->lock);
  const HlJitFunction *function = find_function (jit, address);
  guint64 layer_bits = address - hl_jit_address_get_ip (address);

  if (function != NULL)
    *symbol =
        (HlSymbol){ function->start | layer_bits, function->end | layer_bits, function->name };
  return function != NULL;
}

gboolean
hl_jit_find_line (HlJit *jit, guint64 address, HlSourceFrame *frame)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jit->lock);
  HlJitFunction *function = find_function (jit, address);
  const HlRange *line =
      function != NULL
          ? hl_ranges_find (&function->lines, hl_jit_address_get_ip (address) - function->start)
          : NULL;

  if (line == NULL || line->data == NULL)
    return FALSE;
  *frame = (HlSourceFrame){ NULL, line->data, line->tag };
  return TRUE;
}

GBytes *
hl_jit_read (HlJit *jit, guint64 start, guint64 end)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jit->lock);
  const HlJitFunction *function = find_function (jit, start);

  if (function == NULL || function->code == NULL)
    return NULL;

  gsize offset = hl_jit_address_get_ip (start) - function->start;
  gsize size = g_bytes_get_size (function->code);

  return offset < size
             ? g_bytes_new_from_bytes (function->code, offset, MIN (end - start, size - offset))
             : NULL;
}

GVariant *
hl_jit_save (HlJit *jit)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jit->lock);
  const GPtrArray *functions = hl_jit_code_get_functions (jit->code);
  GVariantBuilder builder;

  g_variant_builder_init (&builder, G_VARIANT_TYPE (HL_JIT_SAVED_TYPE));
  for (guint i = 0; i < functions->len; i++)
    {
      const HlJitFunction *function = functions->pdata[i];

      if (function->layer > 0)
        g_variant_builder_add (&builder, "(uttt^ay)", function->layer, function->start,
                               function->end - function->start, function->time_ns, function->name);
    }
  return g_variant_builder_end (&builder);
}

void
hl_jit_restore (HlJit *jit, GVariant *saved, gint64 started_ns)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jit->lock);
  guint64 start, size, time_ns;
  guint32 layer;
  const char *name;
  GVariantIter iter;

  jit->restored = jit->finished = TRUE;
  jit->started_ns = started_ns;
  g_variant_iter_init (&iter, saved);
  while (g_variant_iter_next (&iter, "(uttt^&ay)", &layer, &start, &size, &time_ns, &name))
    hl_jit_code_add_to_layer (jit->code, layer, start, size, time_ns, name);
}
