#include "perfdata/read/intake.h"

#include "perfdata/read/container.h"
#include "perfdata/read/scanner.h"

#include <glib/gi18n.h>

/* perf sends a round only when a ring fills, so the next one can be many seconds away. Once it has
 * gone quiet after a round, only what it saw while making that round can still be overtaken. */
#define QUIET_MS 100
#define ROUND_LENGTH_NS (20 * 1000 * 1000)

struct HlIntake
{
  HlInput *input;
  HlHeader *header;
  HlOrder *order;
  GPtrArray *scanners; /* those with more to read */
  gboolean has_rounds;
  guint64 n_bytes, n_scanned_bytes;
  const guint8 *round_start, *previous_round_start; /* in a file that has rounds */

  /* For a stream. */
  gboolean identified, starved, announced, after_round;
};

static void
free_scanner (gpointer scanner)
{
  hl_scanner_clear (scanner);
  g_free (scanner);
}

static void
add_scanner (HlIntake *intake, HlMapping *file, HlCursor records)
{
  HlScanner *scanner = g_new0 (HlScanner, 1);

  scanner->header = intake->header;
  scanner->order = intake->order;
  scanner->framer.swap = intake->header->events.swap;
  hl_framer_feed (&scanner->framer, (HlBacking){ .mapping = file }, records.at,
                  hl_cursor_left (&records));
  intake->n_bytes += hl_cursor_left (&records);
  g_ptr_array_add (intake->scanners, scanner);
}

static gboolean
open_files (HlIntake *intake, GError **error)
{
  HlInput *input = intake->input;
  HlHeader *header = intake->header;
  HlMapping *main_file = input->files->pdata[0];
  HlCursor records;

  if (!hl_container_read (main_file, header, &records, error))
    return FALSE;
  if (input->is_folder
      || (input->folder != NULL && header->sections[HL_FEATURE_DIR_FORMAT].at != NULL))
    {
      if (!hl_input_add_thread_files (input, error))
        return FALSE;
      header->kallsyms = hl_input_dup_kallsyms (input);
    }

  if (header->sections[HL_FEATURE_SIMPLEPERF_INITIAL_MAPS].at != NULL)
    add_scanner (intake, main_file, header->sections[HL_FEATURE_SIMPLEPERF_INITIAL_MAPS]);
  add_scanner (intake, main_file, records);
  for (guint i = 1; i < input->files->len; i++)
    {
      HlMapping *file = input->files->pdata[i];

      add_scanner (intake, file, hl_cursor (file->data, file->size, FALSE));
    }
  intake->has_rounds = intake->scanners->len == 1;
  if (intake->has_rounds)
    intake->round_start = intake->previous_round_start = records.at;
  return TRUE;
}

HlIntake *
hl_intake_new (HlInput *input, HlHeader *header, HlOrder *order, GError **error)
{
  g_autoptr (HlIntake) intake = g_new0 (HlIntake, 1);

  intake->input = input;
  intake->header = header;
  intake->order = order;
  intake->scanners = g_ptr_array_new_with_free_func (free_scanner);
  if (input->files->len > 0)
    return open_files (intake, error) ? g_steal_pointer (&intake) : NULL;

  add_scanner (intake, NULL, (HlCursor){ 0 });
  intake->has_rounds = intake->starved = intake->announced = TRUE;
  return g_steal_pointer (&intake);
}

void
hl_intake_free (HlIntake *intake)
{
  g_ptr_array_unref (intake->scanners);
  g_free (intake);
}

static HlScanResult
scan (HlIntake *intake, HlScanner *scanner, GError **error)
{
  HlScanResult result = hl_scanner_step (scanner, error);

  if (result == HL_SCAN_FINISHED_ROUND && intake->has_rounds)
    hl_order_finish_round (intake->order);
  return result;
}

/* Reading side by side keeps the order right even if the oldest records must go ahead. */
static guint
find_laggard (const GPtrArray *scanners)
{
  guint laggard = 0;

  for (guint i = 1; i < scanners->len; i++)
    if (((HlScanner *) scanners->pdata[i])->last_time
        < ((HlScanner *) scanners->pdata[laggard])->last_time)
      laggard = i;
  return laggard;
}

static HlIntakeResult
step_through_files (HlIntake *intake, GError **error)
{
  guint index = find_laggard (intake->scanners);
  HlScanner *scanner = intake->scanners->pdata[index];
  const guint8 *start = scanner->framer.at;

  /* All rounds before the previous one have been handed out by now. */
  if (intake->previous_round_start != NULL && scanner->framer.backing.mapping != NULL)
    hl_mapping_keep (scanner->framer.backing.mapping,
                     scanner->expander == NULL ? intake->previous_round_start : NULL);

  HlScanResult result = scan (intake, scanner, error);
  if (result == HL_SCAN_FINISHED_ROUND && intake->has_rounds)
    {
      intake->previous_round_start = intake->round_start;
      intake->round_start = scanner->framer.at;
    }
  intake->n_scanned_bytes += scanner->framer.at - start;
  if (result == HL_SCAN_FAILED)
    return HL_INTAKE_ENDED;
  if (result == HL_SCAN_BROKEN || (result == HL_SCAN_STARVED && !hl_scanner_finish (scanner)))
    g_ptr_array_remove_index (intake->scanners, index);
  if (intake->scanners->len > 0)
    return HL_INTAKE_ADVANCED;

  if (intake->input->is_cut)
    hl_header_note_damage (
        intake->header,
        _ ("The compressed data is damaged. Everything after the damage is missing."));
  return HL_INTAKE_ENDED;
}

static gboolean
feed_chunk (HlIntake *intake, HlScanner *scanner, GBytes *chunk, GError **error)
{
  HlCursor bytes = hl_cursor_for_bytes (chunk, FALSE);
  HlLayout layout;

  if (!intake->identified)
    {
      if (!hl_container_identify (bytes.at, hl_cursor_left (&bytes), &layout, &scanner->framer.swap,
                                  error))
        return FALSE;
      intake->header->events.swap = scanner->framer.swap;
      intake->identified = TRUE;
      hl_cursor_take (&bytes, 1, HL_PIPE_HEADER_SIZE);
    }
  hl_framer_feed (&scanner->framer, (HlBacking){ .block = chunk }, bytes.at,
                  hl_cursor_left (&bytes));
  return TRUE;
}

static HlIntakeResult
refill (HlIntake *intake, HlScanner *scanner, GCancellable *cancellable, GError **error)
{
  if (!intake->announced && hl_input_wait (intake->input, 0) != HL_INPUT_READY)
    {
      intake->announced = TRUE;
      return HL_INTAKE_CAUGHT_UP;
    }
  if (intake->after_round && hl_input_wait (intake->input, QUIET_MS) == HL_INPUT_IDLE)
    {
      hl_order_release (intake->order, ROUND_LENGTH_NS);
      intake->after_round = intake->announced = FALSE;
      return HL_INTAKE_ADVANCED;
    }

  GError *read_error = NULL;
  g_autoptr (GBytes) chunk = hl_input_read (intake->input, cancellable, &read_error);

  if (read_error != NULL)
    {
      g_propagate_error (error, read_error);
      return HL_INTAKE_ENDED;
    }
  if (chunk != NULL ? !feed_chunk (intake, scanner, chunk, error) : !hl_scanner_finish (scanner))
    return HL_INTAKE_ENDED;
  intake->starved = intake->announced = intake->after_round = FALSE;
  return HL_INTAKE_ADVANCED;
}

static HlIntakeResult
step_through_stream (HlIntake *intake, GCancellable *cancellable, GError **error)
{
  HlScanner *scanner = intake->scanners->pdata[0];

  if (intake->starved)
    return scanner->finished ? HL_INTAKE_ENDED : refill (intake, scanner, cancellable, error);

  HlScanResult result = scan (intake, scanner, error);
  if (result == HL_SCAN_FINISHED_ROUND)
    intake->after_round = scanner->framer.at == scanner->framer.end;
  intake->starved = result == HL_SCAN_STARVED;
  return result == HL_SCAN_BROKEN || result == HL_SCAN_FAILED ? HL_INTAKE_ENDED
                                                              : HL_INTAKE_ADVANCED;
}

HlIntakeResult
hl_intake_step (HlIntake *intake, GCancellable *cancellable, GError **error)
{
  return intake->input->files->len > 0 ? step_through_files (intake, error)
                                       : step_through_stream (intake, cancellable, error);
}

double
hl_intake_get_progress (const HlIntake *intake)
{
  return intake->n_bytes > 0 ? (double) intake->n_scanned_bytes / (double) intake->n_bytes : 0;
}
