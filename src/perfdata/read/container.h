/* The headers of the file and pipe layouts. */
#pragma once

#include "perfdata/read/header.h"

#define HL_PIPE_HEADER_SIZE 16

typedef enum
{
  HL_LAYOUT_FILE,
  HL_LAYOUT_PIPE,
} HlLayout;

/* Tells the layout and the byte order from the first HL_PIPE_HEADER_SIZE bytes. */
gboolean hl_container_identify (const guint8 *start, gsize size, HlLayout *layout, gboolean *swap,
                                GError **error);

/* Reads a whole recording's header into @header, and finds its records. */
gboolean hl_container_read (const HlMapping *file, HlHeader *header, HlCursor *records,
                            GError **error);
