/* Works the switches of the real window on a recording. For each it gives the CPU time until every
 * view has its result, and the longest that the main loop went without looking for input, apart
 * from the renderer's share, which on a virtual display is drawing in software. */
#include "app/application.h"
#include "app/window.h"

#include <stdio.h>
#include <time.h>

#define SETTLING_MS 500

static const struct
{
  const char *name, *action; /* or with a leading slash, a search */
} steps[] = {
  { "Relative", "view.toggle-percentage" },
  { "hide the kernel", "view.hide-kernel" },
  { "only one module", "view.zoom-module" },
  { "undo", "view.undo" },
  { "range", NULL },
  { "inlined functions off", "view.inline" },
  { "My Code", "view.my-code" },
  { "My Code off", "view.my-code" },
  { "search", "/1" },
  { "search ended", "/" },
  { "group by module", "view.group-module" },
  { "Tree", "view.page::tree" },
  { "Absolute in Tree", "view.toggle-percentage" },
  { "Flame", "view.page::flame" },
  { "Relative in Flame", "view.toggle-percentage" },
  { "search in Flame", "/1" },
  { "search ended", "/" },
  { "Lines", "view.page::lines" },
  { "Absolute in Lines", "view.toggle-percentage" },
};

static struct
{
  HlWindow *window;
  guint step;
  double turn_start_ms, paint_start_ms, painted_ms;
  double longest_turn_ms, longest_paint_ms;
  double engine_ms;
} bench;

static double
read_clock_ms (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

static double
read_other_threads_ms (void)
{
  return read_clock_ms (CLOCK_PROCESS_CPUTIME_ID) - read_clock_ms (CLOCK_THREAD_CPUTIME_ID);
}

static int
timed_poll (GPollFD *fds, guint n_fds, int timeout_ms)
{
  double turn_ms = read_clock_ms (CLOCK_THREAD_CPUTIME_ID) - bench.turn_start_ms;
  int result = g_poll (fds, n_fds, timeout_ms);

  bench.longest_turn_ms = MAX (bench.longest_turn_ms, turn_ms - bench.painted_ms);
  bench.longest_paint_ms = MAX (bench.longest_paint_ms, bench.painted_ms);
  bench.painted_ms = 0;
  bench.turn_start_ms = read_clock_ms (CLOCK_THREAD_CPUTIME_ID);
  return result;
}

static gboolean
before_render (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  bench.paint_start_ms = read_clock_ms (CLOCK_THREAD_CPUTIME_ID);
  return TRUE;
}

static void
after_render (void)
{
  if (bench.paint_start_ms > 0)
    bench.painted_ms += read_clock_ms (CLOCK_THREAD_CPUTIME_ID) - bench.paint_start_ms;
  bench.paint_start_ms = 0;
}

static void
act (HlDocument *document, const char *action)
{
  g_autofree char *name = NULL;
  g_autoptr (GVariant) target = NULL;
  HlQuery query = *hl_document_get_query (document);
  const HlSnapshot *snapshot = hl_document_get_snapshot (document);

  if (action == NULL)
    {
      query.from_ns = snapshot->start_ns + (snapshot->end_ns - snapshot->start_ns) / 10;
      query.to_ns = snapshot->end_ns;
      hl_document_set_query (document, &query);
    }
  else if (*action == '/')
    g_object_set (document, "search", action + 1, NULL);
  else if (g_action_parse_detailed_name (action, &name, &target, NULL))
    gtk_widget_activate_action_variant (GTK_WIDGET (bench.window), name, target);
}

static void next_step (gpointer unused);

static gpointer
do_nothing (HlAnalysis *analysis, gpointer request)
{
  return NULL;
}

static void
on_results_in (GObject *window, gpointer result)
{
  bench.engine_ms = read_other_threads_ms () - bench.engine_ms;
  g_timeout_add_once (SETTLING_MS, next_step, NULL);
}

/* Jobs run in order, so this one ends after those of the views. */
static const HlJob last_job = { do_nothing, on_results_in };

static void
next_step (gpointer unused)
{
  HlDocument *document = hl_window_get_document (bench.window);

  if (bench.step == 0)
    printf ("| change | engine | main loop | drawing |\n|---|---|---|---|\n");
  else
    printf ("| %s | %.0f ms | %.0f ms | %.0f ms |\n", steps[bench.step - 1].name, bench.engine_ms,
            bench.longest_turn_ms, bench.longest_paint_ms);
  if (bench.step == G_N_ELEMENTS (steps))
    {
      g_application_quit (g_application_get_default ());
      return;
    }

  bench.longest_turn_ms = bench.longest_paint_ms = 0;
  bench.engine_ms = read_other_threads_ms ();
  act (document, steps[bench.step++].action);
  hl_document_submit (document, bench.window, &last_job, NULL);
}

/* Until the recording is in, and no other thread has worked since the last look. */
static gboolean
wait_for_quiet (gpointer application)
{
  double before_ms = bench.engine_ms;

  bench.window = HL_WINDOW (gtk_application_get_active_window (application));
  bench.engine_ms = read_other_threads_ms ();
  if (hl_document_is_running (hl_window_get_document (bench.window))
      || bench.engine_ms > before_ms + 1)
    return G_SOURCE_CONTINUE;

  g_signal_add_emission_hook (g_signal_lookup ("render", GDK_TYPE_SURFACE), 0, before_render, NULL,
                              NULL);
  g_signal_connect (gtk_widget_get_frame_clock (GTK_WIDGET (bench.window)), "after-paint",
                    after_render, NULL);
  g_main_context_set_poll_func (NULL, timed_poll);
  bench.turn_start_ms = read_clock_ms (CLOCK_THREAD_CPUTIME_ID);
  next_step (NULL);
  return G_SOURCE_REMOVE;
}

int
main (int argc, char **argv)
{
  if (argc != 2)
    {
      g_printerr ("Usage: main-loop RECORDING\n");
      return 1;
    }

  g_autoptr (HlApplication) application =
      hl_application_new (NULL, (const char *const *) argv + 1, NULL);
  g_timeout_add (2 * SETTLING_MS, wait_for_quiet, application);
  return g_application_run (G_APPLICATION (application), 0, NULL);
}
