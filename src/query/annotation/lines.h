/* The files and lines of an annotation, with the baseline's lines matched to the current ones. */
#pragma once

#include "query/annotation/annotation.h"
#include "query/annotation/sites.h"

typedef struct HlLineIndex HlLineIndex;

/* Gives @annotation, which has its listing, its files and lines. The baseline may be NULL. */
HlLineIndex *hl_line_index_new (HlAnnotation *annotation, HlSites *const sites[HL_N_SIDES]);
void hl_line_index_free (HlLineIndex *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlLineIndex, hl_line_index_free)

/* The annotation's line for a level of that side, or HL_NO_INDEX. */
guint32 hl_line_index_find (const HlLineIndex *self, HlSide side, const HlSourceFrame *level);
