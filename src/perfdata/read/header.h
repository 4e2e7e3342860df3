/* All that a recording says apart from its timed records: what a file has in its header and
 * feature sections, and a pipe in the recorder's own records. A zeroed HlHeader is ready. */
#pragma once

#include "perfdata/read/build-ids.h"
#include "perfdata/read/event-table.h"

typedef struct
{
  HlRecordingInfo info;
  HlEventTable events;
  HlBuildIds build_ids;
  GBytes *kallsyms;
  gboolean has_bytecode_frames; /* stacks lead into maps that are not executable */

  /* A file's sections are copied out when first asked for. */
  HlCursor sections[HL_N_FEATURES];
  GBytes *features[HL_N_FEATURES];

  GByteArray *pieces; /* of a record that simpleperf has split up */
} HlHeader;

void hl_header_clear (HlHeader *header);

GBytes *hl_header_get_feature (HlHeader *header, guint number);

/* Takes in a record that the recorder wrote itself. Fails only if later ones would be misread. */
gboolean hl_header_take_record (HlHeader *header, const HlRawRecord *record, GError **error);

/* Notes what is missing, unless something is noted already: later damage follows from the first. */
void hl_header_note_damage (HlHeader *header, const char *message);
