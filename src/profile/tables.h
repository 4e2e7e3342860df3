/* The interning tables behind a profile, private to its ingesting thread. */
#pragma once

#include "base/id-map.h"
#include "profile/snapshot.h"

typedef struct
{
  HlColumn frames, stacks, tasks, traces, samples;

  HlColumn frame_ids; /* for each binary, an HlIdMap by address */
  HlIdMap stack_ids;  /* by parent and frame */
  HlIdMap origin_ids; /* by task, CPU and event */
  HlIdMap trace_ids;  /* by stack and origin */
} HlTables;

void hl_tables_init (HlTables *tables);
void hl_tables_clear (HlTables *tables);

guint32 hl_tables_intern_frame (HlTables *tables, HlBinary *binary, guint64 address);
guint32 hl_tables_intern_trace (HlTables *tables, HlTrace trace);

static inline guint32
hl_tables_intern_stack (HlTables *tables, guint32 parent, guint32 frame)
{
  guint32 id =
      hl_id_map_intern (&tables->stack_ids, hl_id_pair (parent, frame), tables->stacks.length);

  if (id == tables->stacks.length)
    hl_column_append (&tables->stacks, HlStack) = (HlStack){ parent, frame };
  return id;
}

/* The bytes in use by what hl_tables_forget() can shrink. */
gsize hl_tables_get_size (const HlTables *tables);

/* Drops the oldest samples and whatever only they needed. Only frames keep their ids. */
void hl_tables_forget (HlTables *tables, guint32 n_samples);
