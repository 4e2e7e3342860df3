/* Decides when a view computes: whenever its document changes, but only while it is on screen, and
 * not while the user is aiming at it or clicking, so that nothing moves under a click. */
#pragma once

#include "app/document.h"

#include <gtk/gtk.h>

typedef struct HlPacer HlPacer;

/* @job's `show` must be hl_pacer_deliver(); @show gets the results in its place, and takes them
 * over. The pacer lives as long as @view, and keeps @document alive for it. */
HlPacer *hl_pacer_new (GtkWidget *view, HlDocument *document, const HlJob *job,
                       gpointer (*make_request) (GtkWidget *view),
                       void (*show) (GtkWidget *view, gpointer result));

void hl_pacer_deliver (GObject *view, gpointer result);

/* Computes again because the user asked for something: the result is not held back. */
void hl_pacer_update (HlPacer *pacer);
