/* The menus that turn a place into filters. */
#pragma once

#include "query/tree.h"

#include <gtk/gtk.h>

/* Appends an item that adds a filter. @label is shown as it is. */
void hl_menu_append_filter (GMenu *menu, const char *label, HlViewFilterKind kind,
                            const char *value, gboolean exclude);

/* Shows @menu at a point of @parent, which must have a layout manager and unparent all its children
 * when disposed, as a GtkBox does. */
void hl_menu_pop_up (GtkWidget *parent, GMenu *menu, double x, double y);

/* The same for the filters that @place offers (it may be NULL), followed by @more. */
void hl_menu_pop_up_for_place (GtkWidget *parent, const HlPlace *place, GMenu *more, double x,
                               double y);
