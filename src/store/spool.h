/* The copy on disk of a capture or a pipe that has not been saved yet. Any thread may use it. */
#pragma once

#include "perfdata/reader.h"

typedef struct HlSpool HlSpool;

/* Beyond @bound_bytes its oldest samples are let go. Nothing is on disk before the first sample. */
HlSpool *hl_spool_new (const char *title, guint64 bound_bytes);
/* A leftover, for reading. */
HlSpool *hl_spool_open (const char *path, GError **error);
/* Leaves its files where they are. */
void hl_spool_free (HlSpool *spool);

/* The start of the stream in the pipe layout; a later one replaces it. */
void hl_spool_set_header (HlSpool *spool, GBytes *header);

/* @tasks are those among @records that later samples depend on. Returns FALSE once those alone
 * leave no room for samples. A disk that fails is no failure here: the records wait in memory. */
gboolean hl_spool_append (HlSpool *spool, const GByteArray *records, const GByteArray *tasks,
                          gboolean has_samples);

/* A names section, for what could not be named again later. */
void hl_spool_set_names (HlSpool *spool, GBytes *names);
GBytes *hl_spool_dup_names (HlSpool *spool);

/* Rises with each append that has samples, so it is 0 without any. */
guint64 hl_spool_get_revision (HlSpool *spool);

/* Removes its files. What it holds can still be read. */
void hl_spool_remove (HlSpool *spool);

/* Translated; NULL while all is well. */
char *hl_spool_dup_notice (HlSpool *spool);

/* What the spool held when this was made. */
typedef struct HlReplay HlReplay;

HlReplay *hl_replay_new (HlSpool *spool);
void hl_replay_free (HlReplay *replay);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlReplay, hl_replay_free)

/* An HlChunkFunc whose data is the replay. */
GBytes *hl_replay_read (gpointer data, GCancellable *cancellable, GError **error);
