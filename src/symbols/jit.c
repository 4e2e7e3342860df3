#include "symbols/jit.h"

#include "symbols/jit-formats.h"
#include "symbols/regular-file.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOOK_INTERVAL_NS 10000000
#define READ_SIZE (1 << 18)
#define MAX_ENTRY_SIZE (64 << 20)

struct HlJit
{
  gint32 pid;
  const HlMachine *const *machine;
  guint *generation;

  GMutex lock;
  HlJitCode *code;
  char *dump_path; /* NULL to read perf-PID.map */
  HlJitDump dump;
  int fd;
  GByteArray *unparsed;
  gboolean finished, restored;
  guint64 looked_ns;
  gboolean missed; /* a name was asked for in vain, so more of them are news */
};

HlJit *
hl_jit_new (gint32 pid, const HlMachine *const *machine, guint *generation)
{
  HlJit *self = g_new (HlJit, 1);

  *self = (HlJit){ pid, machine, generation, .code = hl_jit_code_new (), .fd = -1 };
  g_mutex_init (&self->lock);
  return self;
}

static void
close_file (HlJit *self)
{
  if (self->fd >= 0)
    close (self->fd);
  self->fd = -1;
  g_clear_pointer (&self->unparsed, g_byte_array_unref);
}

void
hl_jit_free (HlJit *self)
{
  close_file (self);
  hl_jit_dump_clear (&self->dump);
  hl_jit_code_free (self->code);
  g_mutex_clear (&self->lock);
  g_free (self->dump_path);
  g_free (self);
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
open_below (HlJit *self, const char *root, gint32 pid)
{
  g_autofree char *path = self->dump_path != NULL
                              ? g_strconcat (root, self->dump_path, NULL)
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

static void
open_file (HlJit *self, const HlMachine *machine)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d", self->pid);
  g_autofree char *root = g_strconcat (folder, "/root", NULL);

  if (machine->live && access (root, X_OK) == 0)
    self->fd = open_below (self, root, find_inner_pid (self->pid));
  else if (machine->runs_our_kernel || machine->symfs[0] != '\0')
    self->fd = open_below (self, machine->symfs, self->pid);
  if (self->fd >= 0 && self->dump_path == NULL && !has_trusted_owner (self->fd, folder))
    close_file (self);
  if (self->fd >= 0)
    self->unparsed = g_byte_array_new ();
}

/* @time_ns is for functions that have no time of their own. */
static gboolean
read_more (HlJit *self, guint64 time_ns)
{
  GByteArray *bytes = self->unparsed;
  guint kept = bytes->len;

  if (kept > MAX_ENTRY_SIZE || self->dump.invalid)
    return FALSE;
  g_byte_array_set_size (bytes, kept + READ_SIZE);

  gssize n_read = read (self->fd, bytes->data + kept, READ_SIZE);

  g_byte_array_set_size (bytes, kept + (guint) MAX (n_read, 0));

  gsize used = self->dump_path != NULL
                   ? hl_jit_dump_parse (&self->dump, self->code, bytes->data, bytes->len)
                   : hl_perf_map_parse (self->code, (char *) bytes->data, bytes->len, time_ns);

  g_byte_array_remove_range (bytes, 0, (guint) used);
  return n_read > 0;
}

static void
catch_up (HlJit *self)
{
  const HlMachine *machine = g_atomic_pointer_get (self->machine);
  guint n_before = hl_jit_code_get_functions (self->code)->len;
  /* A line that is new now was written a moment ago at most, and samples share this clock. */
  guint64 time_ns = self->fd >= 0 ? (guint64) g_get_monotonic_time () * 1000 : 0;

  if (self->finished)
    return;
  if (self->fd < 0)
    open_file (self, machine);
  while (self->fd >= 0 && read_more (self, time_ns))
    ;
  if (self->missed && hl_jit_code_get_functions (self->code)->len > n_before)
    {
      self->missed = FALSE;
      g_atomic_int_inc (self->generation);
    }
  self->finished = !machine->live;
  if (self->finished)
    close_file (self);
}

void
hl_jit_set_dump (HlJit *self, const char *path, guint64 time_ns)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->restored || g_strcmp0 (self->dump_path, path) == 0)
    return;
  close_file (self);
  hl_jit_dump_clear (&self->dump);
  self->dump = (HlJitDump){ .mapped_ns = time_ns };
  g_free (self->dump_path);
  self->dump_path = g_strdup (path);
  self->finished = FALSE;
  catch_up (self);
}

void
hl_jit_finish (HlJit *self, gint32 pid)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (pid != self->pid || self->fd < 0)
    return;
  catch_up (self);
  close_file (self);
  self->finished = TRUE;
}

guint
hl_jit_get_epoch (HlJit *self, guint64 time_ns)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->looked_ns == 0 || time_ns > self->looked_ns + LOOK_INTERVAL_NS)
    {
      self->looked_ns = MAX (time_ns, 1);
      catch_up (self);
    }
  return hl_jit_code_count_replacements (self->code, time_ns);
}

guint64
hl_jit_resolve (HlJit *self, guint64 ip, guint64 time_ns)
{
  if (hl_jit_get_epoch (self, time_ns) == 0)
    return ip;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return hl_jit_code_resolve (self->code, ip, time_ns);
}

gboolean
hl_jit_has_names (HlJit *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return hl_jit_code_get_functions (self->code)->len > 0;
}

static HlJitFunction *
find_function (HlJit *self, guint64 address)
{
  HlJitFunction *function = hl_jit_code_find (self->code, address);

  if (function == NULL && self->fd >= 0)
    {
      catch_up (self);
      function = hl_jit_code_find (self->code, address);
    }
  self->missed |= function == NULL;
  return function;
}

gboolean
hl_jit_find_symbol (HlJit *self, guint64 address, HlSymbol *symbol)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const HlJitFunction *function = find_function (self, address);
  guint64 layer_bits = address - hl_jit_address_get_ip (address);

  if (function != NULL)
    *symbol =
        (HlSymbol){ function->start | layer_bits, function->end | layer_bits, function->name };
  return function != NULL;
}

gboolean
hl_jit_find_line (HlJit *self, guint64 address, HlSourceFrame *frame)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  HlJitFunction *function = find_function (self, address);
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
hl_jit_read (HlJit *self, guint64 start, guint64 end)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const HlJitFunction *function = find_function (self, start);

  if (function == NULL || function->code == NULL)
    return NULL;

  gsize offset = hl_jit_address_get_ip (start) - function->start;
  gsize size = g_bytes_get_size (function->code);

  return offset < size
             ? g_bytes_new_from_bytes (function->code, offset, MIN (end - start, size - offset))
             : NULL;
}

GVariant *
hl_jit_save (HlJit *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const GPtrArray *functions = hl_jit_code_get_functions (self->code);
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
hl_jit_restore (HlJit *self, GVariant *saved)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint64 start, size, time_ns;
  guint32 layer;
  const char *name;
  GVariantIter iter;

  self->restored = self->finished = TRUE;
  g_variant_iter_init (&iter, saved);
  while (g_variant_iter_next (&iter, "(uttt^&ay)", &layer, &start, &size, &time_ns, &name))
    hl_jit_code_add_to_layer (self->code, layer, start, size, time_ns, name);
}
