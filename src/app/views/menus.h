/* The menus that turn a place into filters. */
#pragma once

#include "query/tree.h"

#include <gtk/gtk.h>

/* Appends an item that adds a filter. @label is shown as it is. */
void hl_menu_append_filter (GMenu *menu, const char *label, HlViewFilterKind kind,
                            const char *value, gboolean exclude);

/* What a filter of that kind holds to match @place, which must have what the kind tests. */
char *hl_menu_dup_filter_value (const HlPlace *place, HlViewFilterKind kind);

/* Shows @menu at a point of @origin. Its @parent must have a layout manager and unparent all its
 * children when disposed, as a GtkBox does. */
void hl_menu_pop_up (GtkWidget *parent, GtkWidget *origin, double x, double y, GMenu *menu);

/* The same for the filters that @place offers (it may be NULL), followed by @more. */
void hl_menu_pop_up_for_place (GtkWidget *parent, GtkWidget *origin, double x, double y,
                               const HlPlace *place, GMenu *more);
