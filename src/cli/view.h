/* The VIEW flags: which samples to show, and by what. */
#pragma once

#include "query/table.h"

#define HL_CLI_MAX_KEYS 7

typedef struct
{
  HlQuery query;
  HlTableSpec table;
  HlKeys columns[HL_CLI_MAX_KEYS]; /* in the order given */
  guint n_columns;
  gboolean json;

  /* private */
  char *function_name;
  struct HlCliTime
  {
    gboolean given, from_start;
    guint64 ns;
  } from, to;
} HlCliView;

/* Sets the defaults, and adds the flags. @view must outlive @context. */
void hl_cli_view_add_options (HlCliView *view, GOptionContext *context);
void hl_cli_view_clear (HlCliView *view);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlCliView, hl_cli_view_clear)

/* The view's query applied to one event. @baseline may be NULL. */
HlAnalysis *hl_cli_view_analyze (const HlCliView *view, HlAnalyzer *analyzer, HlSnapshot *snapshot,
                                 HlSnapshot *baseline, guint event);
HlTable *hl_cli_view_make_table (const HlCliView *view, HlAnalysis *analysis);

/* As --sort spells it. */
const char *hl_cli_key_get_name (HlKeys key);
