#include "query/frames.h"

#include <string.h>

typedef struct
{
  const HlFunction *function;
  guint32 first_level;
  guint16 n_levels;      /* 0 until looked up */
  guint16 n_levels_mine; /* up to the innermost that is the user's own */
} FrameNames;

struct HlFrames
{
  HlFunctions *functions;
  HlSnapshot *snapshot;
  guint generation;
  HlColumn names;  /* FrameNames, by frame */
  HlColumn levels; /* HlLevel */
  GArray *source;  /* scratch: HlSourceFrame */
  HlLevel shown[2];
};

HlFrames *
hl_frames_new (HlFunctions *functions)
{
  HlFrames *frames = g_new0 (HlFrames, 1);

  frames->functions = functions;
  frames->source = g_array_new (FALSE, FALSE, sizeof (HlSourceFrame));
  return frames;
}

void
hl_frames_free (HlFrames *frames)
{
  g_clear_pointer (&frames->snapshot, hl_snapshot_unref);
  hl_column_clear (&frames->names);
  hl_column_clear (&frames->levels);
  g_array_unref (frames->source);
  g_free (frames);
}

gboolean
hl_frames_update (HlFrames *frames, HlSnapshot *snapshot)
{
  g_autoptr (HlSnapshot) previous = frames->snapshot;
  guint generation = hl_binaries_get_generation (snapshot->binaries);
  gboolean renamed = generation != frames->generation;

  if (renamed)
    frames->names.length = frames->levels.length = 0;
  frames->generation = generation;
  frames->snapshot = hl_snapshot_ref (snapshot);
  hl_column_pad (&frames->names, sizeof (FrameNames), snapshot->frames.length);
  return renamed || (previous != NULL && previous->n_forgotten != snapshot->n_forgotten);
}

const HlFunction *
hl_frames_get_function (HlFrames *frames, guint32 frame)
{
  FrameNames *names = &hl_column_at (&frames->names, FrameNames, frame);

  if (names->function == NULL)
    names->function =
        hl_functions_intern_symbol (frames->functions, hl_snapshot_frame (frames->snapshot, frame));
  return names->function;
}

gboolean
hl_file_is_library_source (const char *file)
{
  static const char *const prefixes[] = { "/usr/include/", "/usr/lib/", "/usr/local/include/",
                                          "/rustc/", "/rust/deps/" };
  static const char *const folders[] = { "/include/c++/", "/.cargo/registry/", "/.rustup/" };

  if (file == NULL)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (file, prefixes[i]))
      return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    if (strstr (file, folders[i]) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
can_be_mine (HlFrames *frames, guint32 frame)
{
  HlBinary *binary = hl_snapshot_frame (frames->snapshot, frame)->binary;

  if (hl_binary_get_kind (binary) == HL_BINARY_UNKNOWN || hl_binary_is_system (binary))
    return FALSE;

  /* The linker's stubs sit in the user's binary, but are part of calling a library. */
  const char *name = hl_frames_get_function (frames, frame)->symbol.name;
  return name == NULL || !(g_str_has_suffix (name, "@plt") || g_str_equal (name, "_start"));
}

static const FrameNames *
look_up_levels (HlFrames *frames, guint32 frame)
{
  FrameNames *names = &hl_column_at (&frames->names, FrameNames, frame);

  if (names->n_levels > 0)
    return names;

  const HlFrame *where = hl_snapshot_frame (frames->snapshot, frame);
  gboolean mine = can_be_mine (frames, frame);

  g_array_set_size (frames->source, 0);
  hl_binary_find_source (where->binary, where->address, frames->source);
  if (frames->source->len == 0)
    g_array_append_vals (frames->source, &(HlSourceFrame){ 0 }, 1);

  names->first_level = frames->levels.length;
  for (guint i = frames->source->len; i-- > 0 && names->n_levels < G_MAXUINT16;)
    {
      const HlSourceFrame *source = &g_array_index (frames->source, HlSourceFrame, i);
      HlLevel level = { hl_frames_get_function (frames, frame), source->file, source->line };

      if (names->n_levels > 0 && source->function != NULL)
        level.function =
            hl_functions_intern_inlined (frames->functions, where->binary, source->function);
      hl_column_append (&frames->levels, HlLevel) = level;
      names->n_levels++;
      if (mine && !hl_file_is_library_source (source->file))
        names->n_levels_mine = names->n_levels;
    }
  return names;
}

const HlLevel *
hl_frames_get_levels (HlFrames *frames, guint32 frame, guint *n_levels)
{
  const FrameNames *names = look_up_levels (frames, frame);

  *n_levels = names->n_levels;
  return &hl_column_at (&frames->levels, HlLevel, names->first_level);
}

gboolean
hl_frames_is_mine (HlFrames *frames, guint32 frame)
{
  return can_be_mine (frames, frame) && look_up_levels (frames, frame)->n_levels_mine > 0;
}

HlShowFlags
hl_query_get_show_flags (const HlQuery *query)
{
  return (query->inline_frames ? HL_SHOW_INLINED : 0) | (query->my_code ? HL_SHOW_MY_CODE : 0);
}

static const HlLevel *
show_symbol (HlFrames *frames, guint32 frame, HlShowFlags flags, guint *n_levels)
{
  const HlFrame *where = hl_snapshot_frame (frames->snapshot, frame);
  HlSourceFrame source = { 0 };

  if ((flags & HL_SHOW_LINES) != 0 && !hl_binary_find_line (where->binary, where->address, &source))
    source = (HlSourceFrame){ 0 };
  frames->shown[0] = (HlLevel){ hl_frames_get_function (frames, frame), source.file, source.line };
  *n_levels = 1;
  return frames->shown;
}

/* The user's code that was inlined into a library's template keeps its name even with inlined
 * functions hidden, or its time would be charged to that template after all. */
static const HlLevel *
show_own_function (HlFrames *frames, const HlLevel *levels, guint n_mine, guint *n_levels)
{
  guint first_mine = 0;

  while (hl_file_is_library_source (levels[first_mine].file))
    first_mine++;
  *n_levels = first_mine > 0 ? 2 : 1;
  frames->shown[0] = levels[0];
  frames->shown[*n_levels - 1] = levels[n_mine - 1];
  frames->shown[*n_levels - 1].function = levels[first_mine].function;
  return frames->shown;
}

const HlLevel *
hl_frames_get_shown (HlFrames *frames, guint32 frame, HlShowFlags flags, guint *n_levels)
{
  gboolean mine = (flags & HL_SHOW_MY_CODE) != 0 && hl_frames_is_mine (frames, frame);

  if (!mine && (flags & HL_SHOW_INLINED) == 0)
    return show_symbol (frames, frame, flags, n_levels);

  const HlLevel *levels = hl_frames_get_levels (frames, frame, n_levels);
  guint n_mine = look_up_levels (frames, frame)->n_levels_mine;

  if ((flags & HL_SHOW_INLINED) == 0)
    return show_own_function (frames, levels, n_mine, n_levels);
  if (mine && (flags & HL_SHOW_AS_LEAF) != 0)
    *n_levels = n_mine;
  return levels;
}
