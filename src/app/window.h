/* A window: the start page, or one recording. */
#pragma once

#include "app/profile-page.h"

#define HL_TYPE_WINDOW (hl_window_get_type ())
G_DECLARE_FINAL_TYPE (HlWindow, hl_window, HL, WINDOW, AdwApplicationWindow)

/* Blank until it is sent home, or starts or opens something. */
HlWindow *hl_window_new (GtkApplication *application);

/* Lets go of the recording without asking. */
void hl_window_go_home (HlWindow *self);

/* The capture replaces the recording once it runs; an unsaved one stays as a leftover. */
void hl_window_start (HlWindow *self, const HlCaptureSpec *spec);
/* Likewise, with the recording that it replaces as the baseline. */
void hl_window_start_again (HlWindow *self);

/* Both use a new window if this one is in use. @document is one made for a path. */
void hl_window_open (HlWindow *self, const char *path);
void hl_window_show_file (HlWindow *self, HlDocument *document);

/* Both NULL on the start page. */
HlProfilePage *hl_window_get_page (HlWindow *self);
HlDocument *hl_window_get_document (HlWindow *self);

typedef void (*HlWindowFunc) (HlWindow *self);

/* Ends the capture or the loading, if there is one, and calls @then once all of it is in. */
void hl_window_stop (HlWindow *self, HlWindowFunc then);

void hl_window_show_toast (HlWindow *self, const char *text);
