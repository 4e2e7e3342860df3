/* Fetches what a document lacks from debuginfod, one file at a time, and shows that it does. */
#pragma once

#include "app/document.h"

#include <gtk/gtk.h>

#define HL_TYPE_DOWNLOADS (hl_downloads_get_type ())
G_DECLARE_FINAL_TYPE (HlDownloads, hl_downloads, HL, DOWNLOADS, GtkBox)

/* Hidden while idle. It does nothing unless the user has named a server. */
HlDownloads *hl_downloads_new (HlDocument *document);

/* Asks for a missing source file, ahead of any further debug info. */
void hl_downloads_want_source (HlDownloads *self, HlBinary *binary, const char *file);
