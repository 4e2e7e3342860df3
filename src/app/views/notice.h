/* Says why a view has nothing to show, on top of that view. */
#pragma once

#include "app/document.h"

#include <adwaita.h>

#define HL_TYPE_NOTICE (hl_notice_get_type ())
G_DECLARE_FINAL_TYPE (HlNotice, hl_notice, HL, NOTICE, AdwBin)

/* It starts out saying that the first result is on its way. */
HlNotice *hl_notice_new (GtkWidget *view);

/* Whether the last interval of a live profile brought no samples that count. */
gboolean hl_notice_is_idle (const HlAnalysis *analysis);

/* With @has_content there is nothing to explain, unless the content is left from before an idle
 * interval. */
void hl_notice_update (HlNotice *self, HlDocument *document, const HlAnalysis *analysis,
                       gboolean has_content);
