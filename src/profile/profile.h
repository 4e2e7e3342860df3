/* The sample store. One thread feeds it records; any thread takes snapshots. */
#pragma once

#include "events/filter.h"
#include "perfdata/reader.h"
#include "profile/snapshot.h"

typedef struct HlProfile HlProfile;

HlProfile *hl_profile_new (HlBinaries *binaries);
void hl_profile_free (HlProfile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlProfile, hl_profile_free)

/* Sees each record, HL_RECORD_CAUGHT_UP included, after the profile has. A sample arrives with its
 * stack unwound: a whole call chain with its markers, `returns_adjusted`, and its `stack_end`. */
typedef void (*HlRecordTap) (const HlRecord *record, gpointer data);

void hl_profile_set_tap (HlProfile *profile, HlRecordTap tap, gpointer data);

/* From now on, the oldest samples are let go whenever the store outgrows @bytes. */
void hl_profile_set_budget (HlProfile *profile, gsize bytes);

/* Takes in only the samples that pass @filter, which it takes over. Reading fails at the first
 * sample that does not carry what the filter tests. */
void hl_profile_set_filter (HlProfile *profile, HlFilter *filter);

/* Takes in all of @reader, publishing now and then and at the end, even after a failure. */
gboolean hl_profile_read (HlProfile *profile, HlReader *reader, GCancellable *cancellable,
                          GError **error);

/* The last published state; never NULL. Any thread may call these two. */
HlSnapshot *hl_profile_dup_snapshot (HlProfile *profile);
double hl_profile_get_progress (HlProfile *profile);
