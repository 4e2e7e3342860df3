#include "symbols/spaces.h"

#include "symbols/mapped.h"

/* A process is still sampled for a moment after its last thread's EXIT, so it is kept until this
 * many others have ended. */
#define N_ENDED_KEPT 512
#define JIT_EPOCH_SHIFT 40

typedef struct
{
  guint64 start, end;
  guint64 bias; /* from an ip to the binary's own address */
  HlBinary *binary;
  guint32 n_execs; /* of its process when it was mapped */
} Mapping;

struct HlSpace
{
  HlSpaces *spaces;
  gint32 pid, parent_pid;
  GArray *mappings; /* by start, and apart */
  guint64 stamp;
  guint32 n_execs;
  HlJit *jit;

  gboolean main_thread_ended, ended;
  GHashTable *other_threads; /* NULL until there is one */

  Mapping background; /* where no other is: old recorders give the kernel all addresses */
};

struct HlSpaces
{
  HlBinaries *binaries;
  HlBinary *unknown;
  GHashTable *processes;
  HlSpace *latest, *kernel, *empty;
  guint64 last_stamp;
  gint32 ended_pids[N_ENDED_KEPT];
  guint n_ended;
};

static HlSpace *
space_new (HlSpaces *spaces, gint32 pid)
{
  HlSpace *space = g_new (HlSpace, 1);

  *space = (HlSpace){ spaces, pid, .stamp = ++spaces->last_stamp };
  space->mappings = g_array_new (FALSE, FALSE, sizeof (Mapping));
  return space;
}

static void
space_free (gpointer data)
{
  HlSpace *space = data;

  g_clear_pointer (&space->other_threads, g_hash_table_unref);
  g_array_unref (space->mappings);
  g_free (space);
}

HlSpaces *
hl_spaces_new (HlBinaries *binaries)
{
  HlSpaces *spaces = g_new0 (HlSpaces, 1);

  spaces->binaries = hl_binaries_ref (binaries);
  spaces->unknown = hl_mapped_get_unknown (binaries);
  spaces->processes = g_hash_table_new_full (NULL, NULL, NULL, space_free);
  spaces->kernel = space_new (spaces, -1);
  spaces->empty = space_new (spaces, -1);
  return spaces;
}

void
hl_spaces_free (HlSpaces *spaces)
{
  g_hash_table_unref (spaces->processes);
  space_free (spaces->kernel);
  space_free (spaces->empty);
  hl_binaries_unref (spaces->binaries);
  g_free (spaces);
}

static HlSpace *
find_process (HlSpaces *spaces, gint32 pid)
{
  if (spaces->latest == NULL || spaces->latest->pid != pid)
    spaces->latest = g_hash_table_lookup (spaces->processes, GINT_TO_POINTER (pid));
  return spaces->latest;
}

static HlSpace *
start_process (HlSpaces *spaces, gint32 pid)
{
  spaces->latest = space_new (spaces, pid);
  g_hash_table_insert (spaces->processes, GINT_TO_POINTER (pid), spaces->latest);
  return spaces->latest;
}

static HlSpace *
ensure_process (HlSpaces *spaces, gint32 pid)
{
  HlSpace *space = find_process (spaces, pid);

  return space != NULL ? space : start_process (spaces, pid);
}

HlSpace *
hl_spaces_get_process (HlSpaces *spaces, gint32 pid)
{
  HlSpace *space = find_process (spaces, pid);

  return space != NULL ? space : spaces->empty;
}

HlSpace *
hl_spaces_get_kernel (HlSpaces *spaces)
{
  return spaces->kernel;
}

/* The index of the first mapping that ends above @ip. */
static guint
find_position (const HlSpace *space, guint64 ip)
{
  guint low = 0, high = space->mappings->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (space->mappings, Mapping, middle).end <= ip)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* Puts @mapping in the place of all that it overlaps; without a binary, it leaves a hole. */
static void
place (HlSpace *space, Mapping mapping)
{
  const Mapping *old = (const Mapping *) space->mappings->data;
  guint first = find_position (space, mapping.start), last = first, n_pieces = 0;
  Mapping pieces[3];

  while (last < space->mappings->len && old[last].start < mapping.end)
    last++;
  if (mapping.start >= mapping.end || (first == last && mapping.binary == NULL))
    return;
  if (first < last && old[first].start < mapping.start)
    {
      pieces[n_pieces] = old[first];
      pieces[n_pieces++].end = mapping.start;
    }
  mapping.n_execs = space->n_execs;
  if (mapping.binary != NULL)
    pieces[n_pieces++] = mapping;
  if (first < last && old[last - 1].end > mapping.end)
    {
      pieces[n_pieces] = old[last - 1];
      pieces[n_pieces++].start = mapping.end;
    }
  g_array_remove_range (space->mappings, first, last - first);
  g_array_insert_vals (space->mappings, first, pieces, n_pieces);
  space->stamp = ++space->spaces->last_stamp;
}

static Mapping
span (guint64 start, guint64 length)
{
  return (Mapping){ start, start + MIN (length, G_MAXUINT64 - start) };
}

/* Until exec has mapped the vdso, which it does last, samples still have the old registers. */
static void
drop_previous_program (HlSpace *space)
{
  Mapping *mappings = (Mapping *) space->mappings->data;
  guint n_kept = 0;

  for (guint i = 0; i < space->mappings->len; i++)
    if (mappings[i].n_execs == space->n_execs)
      mappings[n_kept++] = mappings[i];
  g_array_set_size (space->mappings, n_kept);
}

static void
apply_user_map (HlSpaces *spaces, const HlMapRecord *map, guint64 time_ns)
{
  HlSpace *space = ensure_process (spaces, map->pid);
  Mapping mapping = span (map->start, map->length);

  if (hl_mapped_is_jit_dump (map))
    {
      space->jit = hl_mapped_get_jit (spaces->binaries, map->pid)->jit;
      hl_jit_set_dump (space->jit, map->path, time_ns);
    }
  else if (map->executable)
    {
      mapping.binary = hl_mapped_get_user_code (spaces->binaries, map, space->parent_pid, time_ns);
      if (mapping.binary->kind == HL_BINARY_JIT)
        space->jit = mapping.binary->jit;
      else if (mapping.binary->kind == HL_BINARY_VDSO)
        {
          mapping.bias = -map->start;
          drop_previous_program (space);
        }
      else
        mapping.bias = map->file_offset - map->start;
    }
  place (space, mapping);
}

static void
apply_kernel_map (HlSpaces *spaces, const HlMapRecord *map)
{
  Mapping mapping =
      span (map->start, map->start == 0 && map->length == 0 ? G_MAXUINT64 : map->length);

  mapping.binary = hl_mapped_get_kernel_code (spaces->binaries, map);
  if (map->path[0] == '[' && mapping.binary->kernel_part == HL_KERNEL_PART_CORE)
    {
      spaces->kernel->background = mapping;
      spaces->kernel->stamp = ++spaces->last_stamp;
    }
  else
    place (spaces->kernel, mapping);
}

static void
apply_ksymbol (HlSpaces *spaces, const HlKsymbolRecord *ksymbol)
{
  Mapping mapping = span (ksymbol->start, ksymbol->length);

  mapping.bias = -ksymbol->start;
  if (!ksymbol->unregister)
    mapping.binary = hl_mapped_get_kernel_program (spaces->binaries, ksymbol);
  place (spaces->kernel, mapping);
}

static void
note_thread (HlSpace *space, gint32 tid)
{
  if (tid == space->pid)
    return;
  if (space->other_threads == NULL)
    space->other_threads = g_hash_table_new (NULL, NULL);
  g_hash_table_add (space->other_threads, GINT_TO_POINTER (tid));
}

static void
apply_comm (HlSpaces *spaces, const HlCommRecord *comm)
{
  HlSpace *space = ensure_process (spaces, comm->pid);

  if (comm->exec)
    {
      space->n_execs++;
      space->jit = NULL;
      space->main_thread_ended = space->ended = FALSE;
      g_clear_pointer (&space->other_threads, g_hash_table_unref);
    }
  note_thread (space, comm->tid);
}

static void
apply_fork (HlSpaces *spaces, const HlTaskRecord *task)
{
  if (task->pid == task->parent_pid || task->tid != task->pid)
    {
      note_thread (ensure_process (spaces, task->pid), task->tid);
      return;
    }

  const HlSpace *parent = find_process (spaces, task->parent_pid);
  HlSpace *child =
      task->synthesized ? ensure_process (spaces, task->pid) : start_process (spaces, task->pid);

  child->parent_pid = task->parent_pid;
  if (parent == NULL || task->synthesized)
    return;
  g_array_append_vals (child->mappings, parent->mappings->data, parent->mappings->len);
  child->stamp = parent->stamp;
  child->n_execs = parent->n_execs;
  child->jit = parent->jit;
}

static void
apply_exit (HlSpaces *spaces, const HlTaskRecord *task)
{
  HlSpace *space = find_process (spaces, task->pid);

  if (space == NULL || space->ended)
    return;
  space->main_thread_ended |= task->tid == task->pid;
  if (space->other_threads != NULL)
    g_hash_table_remove (space->other_threads, GINT_TO_POINTER (task->tid));
  space->ended = space->main_thread_ended
                 && (space->other_threads == NULL || g_hash_table_size (space->other_threads) == 0);
  if (!space->ended)
    return;
  if (space->jit != NULL)
    hl_jit_finish (space->jit, space->pid);

  gint32 *slot = &spaces->ended_pids[spaces->n_ended++ % N_ENDED_KEPT];
  const HlSpace *oldest = find_process (spaces, *slot);

  if (oldest != NULL && oldest != space && oldest->ended)
    g_hash_table_remove (spaces->processes, GINT_TO_POINTER (*slot));
  spaces->latest = NULL;
  *slot = task->pid;
}

void
hl_spaces_apply (HlSpaces *spaces, const HlRecord *record)
{
  guint16 mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

  switch (record->type)
    {
    case PERF_RECORD_MMAP:
      if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
        break;
      if (mode == PERF_RECORD_MISC_KERNEL || record->map.pid == -1)
        apply_kernel_map (spaces, &record->map);
      else
        apply_user_map (spaces, &record->map, record->time_ns);
      break;
    case PERF_RECORD_COMM:
      apply_comm (spaces, &record->comm);
      break;
    case PERF_RECORD_FORK:
      apply_fork (spaces, &record->task);
      break;
    case PERF_RECORD_EXIT:
      apply_exit (spaces, &record->task);
      break;
    case PERF_RECORD_KSYMBOL:
      apply_ksymbol (spaces, &record->ksymbol);
      break;
    default:
      break;
    }
}

HlLocation
hl_space_resolve (HlSpace *space, guint64 ip, guint64 time_ns)
{
  guint position = find_position (space, ip);
  const Mapping *mapping = &space->background;

  if (position < space->mappings->len
      && g_array_index (space->mappings, Mapping, position).start <= ip)
    mapping = &g_array_index (space->mappings, Mapping, position);
  else if (ip < mapping->start || ip >= mapping->end)
    return (HlLocation){ space->spaces->unknown, ip };
  if (mapping->binary->jit != NULL)
    return (HlLocation){ mapping->binary, hl_jit_resolve (mapping->binary->jit, ip, time_ns) };
  return (HlLocation){ mapping->binary, ip + mapping->bias };
}

guint64
hl_space_get_stamp (HlSpace *space, guint64 time_ns)
{
  guint64 epoch = space->jit != NULL ? hl_jit_get_epoch (space->jit, time_ns) : 0;

  return space->stamp | epoch << JIT_EPOCH_SHIFT;
}

const char *
hl_space_get_architecture (HlSpace *space)
{
  return hl_surroundings_get_machine (space->spaces->unknown->surroundings)->architecture;
}

gboolean
hl_space_generates_code (HlSpace *space)
{
  return space->jit != NULL;
}
