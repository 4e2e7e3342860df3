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
/* Only --time, for a zeroed @view. */
void hl_cli_view_add_time_option (HlCliView *view, GOptionContext *context);
void hl_cli_view_clear (HlCliView *view);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlCliView, hl_cli_view_clear)

/* As a query has it; left alone without --time. */
void hl_cli_view_get_range (const HlCliView *view, const HlSnapshot *snapshot, guint64 *from_ns,
                            guint64 *to_ns);

/* The view's query applied to one event. @baseline may be NULL. */
HlAnalysis *hl_cli_view_analyze (const HlCliView *view, HlAnalyzer *analyzer, HlSnapshot *snapshot,
                                 HlSnapshot *baseline, guint event);
HlTable *hl_cli_view_make_table (const HlCliView *view, HlAnalysis *analysis);

/* As --sort spells it. */
const char *hl_cli_key_get_name (HlKeys key);
