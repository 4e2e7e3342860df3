/* The source above the assembly, either or both, with their cursors kept in step. */
#pragma once

#include "app/annotation/code-view.h"

#include <adwaita.h>

#define HL_TYPE_SPREAD (hl_spread_get_type ())
G_DECLARE_FINAL_TYPE (HlSpread, hl_spread, HL, SPREAD, AdwBin)

typedef enum
{
  HL_SHOW_SOURCE = 1 << 0,
  HL_SHOW_ASSEMBLY = 1 << 1,
} HlSpreadMode;

/* A place that outlasts the annotation it was taken from. */
typedef struct
{
  const char *file; /* NULL where there is no line */
  guint32 line;
  gboolean on_instruction;
  guint64 address;
} HlBookmark;

/* Signals: "moved" when the user has moved a cursor or chosen a file. */

/* Where @mode asks for what there is not, the other is shown; so is the assembly beside a file that
 * lacks its text. Neither a cursor nor a scroll position moves. */
void hl_spread_show (HlSpread *self, HlAnnotation *annotation, HlSpreadMode mode,
                     HlPageOptions options);

/* The rest may be called only once an annotation with lines or instructions has been shown. */

HlCodeView *hl_spread_get_active_view (HlSpread *self);
guint32 hl_spread_get_file (HlSpread *self); /* HL_NO_INDEX if there are no files */
HlSpot hl_spread_get_spot (HlSpread *self);
HlBookmark hl_spread_get_bookmark (HlSpread *self);

void hl_spread_go_to_spot (HlSpread *self, HlSpot spot);
/* Returns FALSE if the place is not in the annotation. */
gboolean hl_spread_go_to_bookmark (HlSpread *self, HlBookmark bookmark);
