/* The functions and lines of one profile's frames, each looked up once. */
#pragma once

#include "query/analysis.h"
#include "query/functions.h"

typedef struct HlFrames HlFrames;

HlFrames *hl_frames_new (HlFunctions *functions);
void hl_frames_free (HlFrames *frames);

/* Makes room for @snapshot's frames. Returns TRUE if earlier answers may no longer hold. */
gboolean hl_frames_update (HlFrames *frames, HlSnapshot *snapshot);

const HlFunction *hl_frames_get_function (HlFrames *frames, guint32 frame);
const HlLevel *hl_frames_get_levels (HlFrames *frames, guint32 frame, guint *n_levels);

/* Whether templates and inline functions from @file, which may be NULL, are a library's. */
gboolean hl_file_is_library_source (const char *file);

/* Whether any level of the frame is the user's own code. */
gboolean hl_frames_is_mine (HlFrames *frames, guint32 frame);

typedef enum
{
  HL_SHOW_INLINED = 1 << 0,
  HL_SHOW_LINES = 1 << 1,
  HL_SHOW_MY_CODE = 1 << 2,
  HL_SHOW_AS_LEAF = 1 << 3, /* under My Code, it ends at the innermost level that is the user's */
} HlShowFlags;

HlShowFlags hl_query_get_show_flags (const HlQuery *query);

/* The levels that views show for a frame, outermost first; valid until the next call. */
const HlLevel *hl_frames_get_shown (HlFrames *frames, guint32 frame, HlShowFlags flags,
                                    guint *n_levels);
