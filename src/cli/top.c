#include "cli/commands.h"
#include "cli/live.h"
#include "cli/options.h"
#include "cli/rows-text.h"
#include "cli/rows.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define MIN_INTERVAL_S 0.1
#define MAX_INTERVAL_S 86400

#define CLEAR_SCREEN "\033[H\033[2J"
#define WRAPPING_OFF "\033[?7l"
#define WRAPPING_ON "\033[?7h"

typedef struct
{
  HlCliView view;
  HlAnalyzer *analyzer;
  int n_iterations; /* still to come; 0 for no limit */
} Top;

static void
print_screen (const Top *top, HlSnapshot *snapshot, guint n_lines)
{
  HlCliView fitted = top->view;
  guint n_each = n_lines / MAX (snapshot->n_events, 1);

  if (fitted.table.max_rows == 0)
    fitted.table.max_rows = MAX (n_each, HL_CLI_TABLE_EXTRA_LINES + 1) - HL_CLI_TABLE_EXTRA_LINES;
  fputs (CLEAR_SCREEN WRAPPING_OFF, stdout);
  hl_cli_print_view (&fitted, top->analyzer, snapshot, NULL);
  fputs (WRAPPING_ON, stdout);
}

static gboolean
refresh (HlSnapshot *snapshot, gboolean is_last, gpointer data)
{
  Top *top = data;
  struct winsize terminal = { 0 };

  hl_query_tick (&top->view.query, snapshot);
  if (top->view.json || ioctl (STDOUT_FILENO, TIOCGWINSZ, &terminal) != 0 || terminal.ws_row == 0)
    hl_cli_print_view (&top->view, top->analyzer, snapshot, NULL);
  else
    {
      /* What stays on the screen is the whole capture, as in the window. */
      if (is_last)
        top->view.query.history = HL_HISTORY_ALL;
      print_screen (top, snapshot, terminal.ws_row);
    }
  return fflush (stdout) == 0 && (top->n_iterations == 0 || --top->n_iterations > 0);
}

static gboolean
check_options (double interval_s, int n_iterations, int n_histories, GError **error)
{
  const char *mistake = NULL;

  if (!(interval_s >= MIN_INTERVAL_S && interval_s <= MAX_INTERVAL_S))
    mistake = _ ("--delay must be between 0.1 seconds and a day");
  else if (n_iterations < 0)
    mistake = _ ("--iterations cannot be negative");
  else if (n_histories > 1)
    mistake = _ ("Choose only one of --zero, --decay and --accumulate");
  if (mistake != NULL)
    g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, mistake);
  return mistake == NULL;
}

static gboolean
run (Top *top, HlCaptureSpec *spec, double interval_s, GError **error)
{
  if (top->view.json)
    spec->output_fd = STDERR_FILENO;

  HlCapture *capture = hl_capture_start (spec, NULL, error);
  if (capture == NULL)
    return FALSE;

  g_autoptr (HlSession) session = hl_session_new_for_capture (capture);
  return hl_cli_run_live (session, (guint) (interval_s * 1000), refresh, top, error);
}

int
hl_cli_top (int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context = hl_cli_context_new (
      argv[0], _ ("[-- COMMAND…]"), _ ("Shows the hottest functions as they run."));
  g_autoptr (HlAnalyzer) analyzer = hl_analyzer_new ();
  Top top = { .analyzer = analyzer };
  double interval_s = 1;
  gboolean zero = FALSE;
  gboolean decay = FALSE;
  gboolean accumulate = FALSE;
  const GOptionEntry entries[] = {
    { "delay", 'd', 0, G_OPTION_ARG_DOUBLE, &interval_s,
      N_ ("The time between refreshes (default: 1)"), N_ ("SECONDS") },
    { "zero", 'z', 0, G_OPTION_ARG_NONE, &zero, N_ ("Show only the last interval (default)") },
    { "decay", 'Z', 0, G_OPTION_ARG_NONE, &decay, N_ ("Keep 7/8 of the history at each refresh") },
    { "accumulate", 0, 0, G_OPTION_ARG_NONE, &accumulate, N_ ("Show all samples since the start") },
    { "iterations", 0, 0, G_OPTION_ARG_INT, &top.n_iterations,
      N_ ("Stop after this many refreshes"), "N" },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  hl_cli_view_add_options (&top.view, context);

  g_autoptr (HlCaptureSpec) spec = hl_cli_parse_capture (context, argc, argv, error);
  top.view.query.history = decay ? HL_HISTORY_DECAY : accumulate ? HL_HISTORY_ALL : HL_HISTORY_ZERO;

  gboolean ok = spec != NULL
                && check_options (interval_s, top.n_iterations, zero + decay + accumulate, error)
                && run (&top, spec, interval_s, error);
  hl_cli_view_clear (&top.view);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
