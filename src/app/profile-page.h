/* One recording on screen: header bar, notices, views, annotation and footer. */
#pragma once

#include "app/document.h"
#include "app/output-pane.h"

#include <adwaita.h>

#define HL_TYPE_PROFILE_PAGE (hl_profile_page_get_type ())
G_DECLARE_FINAL_TYPE (HlProfilePage, hl_profile_page, HL, PROFILE_PAGE, GtkBox)

/* @output is NULL unless a program was launched. */
HlProfilePage *hl_profile_page_new (HlDocument *document, const char *title, HlOutputPane *output);

HlDocument *hl_profile_page_get_document (HlProfilePage *self);
AdwWindowTitle *hl_profile_page_get_heading (HlProfilePage *self);
GtkToggleButton *hl_profile_page_get_info_toggle (HlProfilePage *self);
HlOutputPane *hl_profile_page_get_output (HlProfilePage *self);

/* A name to suggest for a file made from the recording. */
char *hl_profile_page_dup_file_name (HlProfilePage *self, const char *suffix);

/* @notice tells the user what @baseline is. A NULL @baseline ends the comparison. */
void hl_profile_page_compare (HlProfilePage *self, HlSnapshot *baseline, const char *notice);

void hl_profile_page_focus_annotation (HlProfilePage *self);

/* For changes to the capture that the document does not announce. */
void hl_profile_page_update (HlProfilePage *self);
