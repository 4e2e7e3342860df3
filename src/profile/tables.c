#include "profile/tables.h"

static void
init_all_but_frames (HlTables *tables)
{
  hl_column_pad (&tables->stacks, sizeof (HlStack), HL_N_STACK_ENDS);
  hl_column_pad (&tables->tasks, sizeof (HlTask), 1);
  hl_column_pad (&tables->traces, sizeof (HlTrace), 1);
}

void
hl_tables_init (HlTables *tables)
{
  *tables = (HlTables){ 0 };
  hl_column_pad (&tables->frames, sizeof (HlFrame), 1);
  init_all_but_frames (tables);
}

void
hl_tables_clear (HlTables *tables)
{
  for (guint32 i = 0; i < tables->frame_ids.length; i++)
    hl_id_map_clear (&hl_column_at (&tables->frame_ids, HlIdMap, i));
  hl_column_clear (&tables->frame_ids);
  hl_column_clear (&tables->frames);
  hl_column_clear (&tables->stacks);
  hl_column_clear (&tables->tasks);
  hl_column_clear (&tables->traces);
  hl_column_clear (&tables->samples);
  hl_id_map_clear (&tables->stack_ids);
  hl_id_map_clear (&tables->origin_ids);
  hl_id_map_clear (&tables->trace_ids);
}

guint32
hl_tables_intern_frame (HlTables *tables, HlBinary *binary, guint64 address)
{
  guint32 binary_id = hl_binary_get_id (binary);

  hl_column_pad (&tables->frame_ids, sizeof (HlIdMap), binary_id + 1);
  guint32 id = hl_id_map_intern (&hl_column_at (&tables->frame_ids, HlIdMap, binary_id), address,
                                 tables->frames.length);
  if (id == tables->frames.length)
    hl_column_append (&tables->frames, HlFrame) = (HlFrame){ binary, address };
  return id;
}

guint32
hl_tables_intern_trace (HlTables *tables, HlTrace trace)
{
  guint64 origin_key = hl_id_pair (trace.task, (guint32) (guint16) trace.cpu << 16 | trace.event);
  guint32 origin =
      hl_id_map_intern (&tables->origin_ids, origin_key, tables->origin_ids.n_used + 1);
  guint32 id = hl_id_map_intern (&tables->trace_ids, hl_id_pair (trace.stack, origin),
                                 tables->traces.length);

  if (id == tables->traces.length)
    hl_column_append (&tables->traces, HlTrace) = trace;
  return id;
}

gsize
hl_tables_get_size (const HlTables *tables)
{
  gsize n_entries =
      (gsize) tables->stack_ids.capacity + tables->origin_ids.capacity + tables->trace_ids.capacity;

  return tables->stacks.length * sizeof (HlStack) + tables->tasks.length * sizeof (HlTask)
         + tables->traces.length * sizeof (HlTrace) + tables->samples.length * sizeof (HlSample)
         + n_entries * sizeof (HlIdMapEntry);
}

/* @new_ids maps the old stacks copied so far. */
static guint32
copy_stack (HlTables *tables, const HlTables *old, guint32 *new_ids, guint32 id)
{
  if (hl_stack_is_root (id))
    return id;
  if (new_ids[id] == 0)
    {
      HlStack stack = hl_column_at (&old->stacks, HlStack, id);
      guint32 parent = copy_stack (tables, old, new_ids, stack.parent);
      new_ids[id] = hl_tables_intern_stack (tables, parent, stack.frame);
    }
  return new_ids[id];
}

static guint32
copy_task (HlTables *tables, const HlTables *old, guint32 *new_ids, guint32 id)
{
  if (new_ids[id] == 0)
    {
      new_ids[id] = tables->tasks.length;
      hl_column_append (&tables->tasks, HlTask) = hl_column_at (&old->tasks, HlTask, id);
    }
  return new_ids[id];
}

void
hl_tables_forget (HlTables *tables, guint32 n_samples)
{
  HlTables old = *tables;
  g_autofree guint32 *stack_ids = g_new0 (guint32, old.stacks.length);
  g_autofree guint32 *task_ids = g_new0 (guint32, old.tasks.length);

  *tables = (HlTables){ .frames = old.frames, .frame_ids = old.frame_ids };
  old.frames = old.frame_ids = (HlColumn){ 0 };
  init_all_but_frames (tables);

  for (guint32 i = n_samples; i < old.samples.length; i++)
    {
      HlSample sample = hl_column_at (&old.samples, HlSample, i);
      HlTrace trace = hl_column_at (&old.traces, HlTrace, sample.trace);

      trace.stack = copy_stack (tables, &old, stack_ids, trace.stack);
      trace.task = copy_task (tables, &old, task_ids, trace.task);
      sample.trace = hl_tables_intern_trace (tables, trace);
      hl_column_append (&tables->samples, HlSample) = sample;
    }
  hl_tables_clear (&old);
}
