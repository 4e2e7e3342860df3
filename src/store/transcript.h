/* Turns the records that a profile has taken in back into perf records, with whole call chains in
 * place of registers and stack memory. Used on the thread that reads. */
#pragma once

#include "perfdata/off-cpu.h"
#include "perfdata/reader.h"
#include "perfdata/write/encode.h"

typedef struct HlTranscript HlTranscript;

/* Borrows @reader. */
HlTranscript *hl_transcript_new (HlReader *reader);
void hl_transcript_free (HlTranscript *transcript);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTranscript, hl_transcript_free)

/* The reader's events so far as the transcript records them, valid until its next call. */
const HlEncodedEvent *hl_transcript_get_events (HlTranscript *transcript, guint *n_events);

/* @record is as a profile's tap sees it. */
void hl_transcript_add (HlTranscript *transcript, const HlRecord *record, GByteArray *out);

/* Records for what the reader has counted as lost or throttled since the last call. With @out NULL
 * those are passed over. */
void hl_transcript_add_losses (HlTranscript *transcript, GByteArray *out);

/* Whether later samples depend on @record, so that it must stay when those around it go. */
static inline gboolean
hl_record_describes_tasks (const HlRecord *record)
{
  return record->type != PERF_RECORD_SAMPLE && !hl_record_is_switch (record);
}
