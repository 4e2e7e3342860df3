/* A table view's work on the worker thread. */
#pragma once

#include "app/document.h"
#include "app/views/sheet.h"

/* The request is a sheet without a table; the result is the same with one. */
extern const HlJob hl_table_job;

/* The request is a sheet, whose rows go to the clipboard of the owner, a widget. */
extern const HlJob hl_copy_rows_job;

/* A copy that shares nothing which changes. */
HlSheet *hl_sheet_dup (const HlSheet *sheet);
void hl_sheet_clear (HlSheet *sheet);
void hl_sheet_free (HlSheet *sheet);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSheet, hl_sheet_free)
