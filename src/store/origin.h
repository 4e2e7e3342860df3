/* An opened file, held so that it can be read again for saving after it was moved or deleted. */
#pragma once

#include "perfdata/reader.h"

typedef struct HlOrigin HlOrigin;

/* @path may be "-". Where it cannot be opened, reading it again fails. */
HlOrigin *hl_origin_new (const char *path);
void hl_origin_free (HlOrigin *origin);

/* Fails if the file has been written to since. */
HlReader *hl_origin_read_again (HlOrigin *origin, GCancellable *cancellable, GError **error);
