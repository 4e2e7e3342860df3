/* Banners for whatever makes a recording other than the user would assume. */
#pragma once

#include "app/document.h"

#include <gtk/gtk.h>

#define HL_TYPE_NOTICES (hl_notices_get_type ())
G_DECLARE_FINAL_TYPE (HlNotices, hl_notices, HL, NOTICES, GtkBox)

HlNotices *hl_notices_new (HlDocument *document);

void hl_notices_update (HlNotices *self);

/* Why the source ended early. */
void hl_notices_set_failure (HlNotices *self, const char *message);
/* NULL outside a comparison. */
void hl_notices_set_comparison (HlNotices *self, const char *text);
