/* The program: its windows, styles and application-wide actions. */
#pragma once

#include "capture/spec.h"

#include <adwaita.h>

#define HL_TYPE_APPLICATION (hl_application_get_type ())
G_DECLARE_FINAL_TYPE (HlApplication, hl_application, HL, APPLICATION, AdwApplication)

/* It starts by capturing @spec or opening @paths, and with neither on the start page. All three
 * may be NULL; @spec must outlive it. */
HlApplication *hl_application_new (const HlCaptureSpec *spec, const char *const *paths,
                                   const char *symfs);
