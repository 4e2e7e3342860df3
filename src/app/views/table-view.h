/* A table of the document: functions, lines, the tree, or the selection's callers or callees. */
#pragma once

#include "app/document.h"
#include "query/table.h"

#include <gtk/gtk.h>

#define HL_TYPE_TABLE_VIEW (hl_table_view_get_type ())
G_DECLARE_FINAL_TYPE (HlTableView, hl_table_view, HL, TABLE_VIEW, GtkBox)

/* Of @spec it takes the kind, keys, order and most rows. */
GtkWidget *hl_table_view_new (HlDocument *document, const char *accessible_name,
                              const HlTableSpec *spec);

HlDocument *hl_table_view_get_document (HlTableView *self);
void hl_table_view_set_groups (HlTableView *self, const HlKeys groups[HL_MAX_GROUP_LEVELS]);
void hl_table_view_set_fold_recursion (HlTableView *self, gboolean fold_recursion);
