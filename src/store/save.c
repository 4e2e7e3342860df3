#include "store/save.h"

#include "base/text.h"
#include "perfdata/format.h"
#include "perfdata/write/writer.h"
#include "profile/profile.h"
#include "store/cancel.h"
#include "store/names.h"
#include "store/range.h"
#include "store/target.h"
#include "store/transcript.h"

#include <glib/gi18n.h>

/* Of the profile that unwinds the records, only the frames are needed in the end. */
#define PROFILE_BUDGET_BYTES ((gsize) 256 << 20)

typedef struct
{
  const HlSaveOptions *options;
  HlTranscript *transcript;
  HlRange *range; /* NULL for everything */
  HlWriter *writer;
  GByteArray *records;
  gboolean begun;
  guint n_events;
  GCancellable *abort;
  GError *error;
} Saver;

static gboolean
flush (Saver *saver)
{
  guint n_events;
  const HlEncodedEvent *events = hl_transcript_get_events (saver->transcript, &n_events);

  if (!saver->begun)
    {
      saver->begun = TRUE;
      saver->n_events = n_events;
      if (!hl_writer_begin (saver->writer, events, n_events, &saver->error))
        return FALSE;
    }
  if (n_events != saver->n_events)
    {
      g_set_error_literal (&saver->error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           _ ("The recording gains events part of the way through"));
      return FALSE;
    }

  gboolean written = hl_writer_add (saver->writer, saver->records, &saver->error);
  g_byte_array_set_size (saver->records, 0);
  return written;
}

static void
take_record (const HlRecord *record, gpointer data)
{
  Saver *saver = data;

  if (record->type == HL_RECORD_CAUGHT_UP || saver->error != NULL)
    return;

  if (saver->range != NULL)
    hl_range_add (saver->range, record, saver->records);
  else
    {
      hl_transcript_add (saver->transcript, record, saver->records);
      hl_transcript_add_losses (saver->transcript, saver->records);
    }

  if (saver->records->len >= HL_WRITER_BATCH_BYTES && !flush (saver))
    g_cancellable_cancel (saver->abort);
}

static gboolean
write_records (Saver *saver, HlProfile *profile, HlReader *reader, GCancellable *cancellable,
               GError **error)
{
  g_autoptr (GError) read_error = NULL;
  gulong handler = hl_cancellable_forward (cancellable, saver->abort);

  hl_profile_set_tap (profile, take_record, saver);
  hl_profile_read (profile, reader, saver->abort, &read_error);
  g_cancellable_disconnect (cancellable, handler);

  if (saver->error == NULL && read_error == NULL)
    {
      hl_transcript_add_losses (saver->transcript, saver->range != NULL ? NULL : saver->records);
      if (flush (saver))
        return TRUE;
    }
  g_propagate_error (error, saver->error != NULL ? saver->error : g_steal_pointer (&read_error));
  return FALSE;
}

/* The frames of the samples in the range, or all where that can no longer be told. */
static GArray *
collect_frames (const HlSnapshot *snapshot, const HlSaveOptions *options)
{
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (HlFrame));
  gboolean all = !hl_save_options_has_range (options) || snapshot->n_forgotten > 0;
  g_autofree guint8 *seen_stacks = g_new0 (guint8, snapshot->stacks.length);
  g_autofree guint8 *seen_frames = g_new0 (guint8, snapshot->frames.length);

  for (guint32 i = 0; !all && i < snapshot->samples.length; i++)
    {
      const HlSample *sample = hl_snapshot_sample (snapshot, i);
      guint32 stack = hl_snapshot_trace (snapshot, sample->trace)->stack;

      if (hl_snapshot_get_share_in_range (snapshot, sample, options->from_ns, options->to_ns) > 0)
        for (; !hl_stack_is_root (stack) && !seen_stacks[stack];
             stack = hl_snapshot_stack (snapshot, stack)->parent)
          seen_stacks[stack] = seen_frames[hl_snapshot_stack (snapshot, stack)->frame] = TRUE;
    }

  for (guint32 i = 1; i < snapshot->frames.length; i++)
    if (all || seen_frames[i])
      g_array_append_vals (frames, hl_snapshot_frame (snapshot, i), 1);
  return frames;
}

static gboolean
write_features (Saver *saver, HlProfile *profile, HlReader *reader, GCancellable *cancellable,
                GError **error)
{
  g_autoptr (HlSnapshot) snapshot = hl_profile_dup_snapshot (profile);
  g_autoptr (GArray) frames = collect_frames (snapshot, saver->options);
  HlNamesDetail detail = saver->options->with_source ? HL_NAMES_WITH_TEXT : HL_NAMES_WITH_DIGESTS;
  g_autoptr (GBytes) names =
      hl_names_encode (snapshot->binaries, frames, detail, cancellable, error);
  GBytes *tracing_data = hl_reader_get_feature (reader, HL_FEATURE_TRACING_DATA);

  if (names == NULL)
    return FALSE;
  hl_writer_set_feature (saver->writer, HL_FEATURE_NAMES, names);
  if (tracing_data != NULL)
    hl_writer_set_feature (saver->writer, HL_FEATURE_TRACING_DATA, tracing_data);
  return hl_writer_finish (saver->writer, hl_reader_get_info (reader), error);
}

static gboolean
write_recording (HlReader *reader, HlBinaries *binaries, int fd, const HlSaveOptions *options,
                 GCancellable *cancellable, GError **error)
{
  g_autoptr (HlProfile) profile = hl_profile_new (binaries);
  g_autoptr (HlTranscript) transcript = hl_transcript_new (reader);
  g_autoptr (HlWriter) writer = hl_writer_new (fd, !options->uncompressed);
  g_autoptr (GByteArray) records = g_byte_array_new ();
  g_autoptr (GCancellable) abort = g_cancellable_new ();
  g_autoptr (HlRange) range =
      hl_save_options_has_range (options)
          ? hl_range_new (transcript, reader, options->from_ns, options->to_ns)
          : NULL;
  Saver saver = { options, transcript, range, writer, records, .abort = abort };

  hl_profile_set_budget (profile, PROFILE_BUDGET_BYTES);
  return write_records (&saver, profile, reader, cancellable, error)
         && write_features (&saver, profile, reader, cancellable, error);
}

static gboolean
fail_for_path (const char *path, GError **error)
{
  g_autofree char *name = hl_text_dup_printable (path, -1);

  g_prefix_error (error, _ ("Cannot save “%s”: "), name);
  return FALSE;
}

gboolean
hl_save_recording (HlReader *reader, HlBinaries *binaries, const char *path,
                   const HlSaveOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (HlSaveTarget) target = hl_save_target_new (path, error);

  return (target != NULL
          && write_recording (reader, binaries, hl_save_target_get_fd (target), options,
                              cancellable, error)
          && hl_save_target_commit (target, options->keep_old, error))
         || fail_for_path (path, error);
}

gboolean
hl_save_check_path (const char *path, GError **error)
{
  g_autoptr (HlSaveTarget) target = hl_save_target_new (path, error);

  return target != NULL || fail_for_path (path, error);
}
