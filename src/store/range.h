/* Cuts a range of time out of a series of records, so that the result stands on its own. */
#pragma once

#include "store/transcript.h"

typedef struct HlRange HlRange;

/* Borrows @transcript and @reader. @to_ns is excluded. */
HlRange *hl_range_new (HlTranscript *transcript, HlReader *reader, guint64 from_ns, guint64 to_ns);
void hl_range_free (HlRange *range);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRange, hl_range_free)

/* Appends to @out what @record contributes. From before the range that is the maps and names of
 * the processes, and the waits that reach into it. */
void hl_range_add (HlRange *range, const HlRecord *record, GByteArray *out);
