/* The "view" actions of a document. Controls, menus and keys all go through them. */
#pragma once

#include "app/document.h"

/* They live as long as @document. Some only hold a state or pass a request on, for the widget that
 * it concerns to watch. */
GActionGroup *hl_view_actions_get (HlDocument *document);

/* Calls @callback with @widget first, for as long as that lives: on activation, with the parameter
 * second, or for an action that has a state, after that has changed. */
void hl_view_actions_watch (HlDocument *document, const char *name, GCallback callback,
                            gpointer widget);

gboolean hl_view_actions_is_on (HlDocument *document, const char *name);
