/* Finding the text that a binary was compiled from, and never passing other text off as that.
 * Any thread may call these. They read files, so keep them off the main loop. */
#pragma once

#include "source/text.h"
#include "symbols/binary.h"

typedef enum
{
  HL_SOURCE_OK,
  HL_SOURCE_CHANGED, /* a file is there, but it may not be what was compiled */
  HL_SOURCE_MISSING,
} HlSourceStatus;

typedef struct
{
  HlSourceStatus status;
  const char *path; /* interned; where the file is now, or else what the debug info says */
  gboolean
      is_copy; /* OK, but from the cache or the recording: the file at @path differs or is gone */
  HlSourceText *text; /* NULL if MISSING; not to be shown beside costs unless OK */
} HlSource;

/* @file is a path from @binary's debug info. Text that was found to be OK stays so for the life of
 * the binary. Never NULL; the result lives as long as the binary. */
const HlSource *hl_source_find (HlBinary *binary, const char *file);

/* The printable text of a line, or NULL unless the source is OK and has that line. */
char *hl_source_dup_line (HlBinary *binary, const char *file, guint32 line);

/* What a recording says of @file: the digest of the text that was compiled, and perhaps the text
 * itself. Either may be NULL. To save these, take them from a source that is OK. */
void hl_source_add_known (HlBinary *binary, const char *file, const char *digest, GBytes *bytes);
