/* A GTK program with one handler that computes for 200 ms, and one that sleeps as long. */

#include <gtk/gtk.h>
#include <time.h>
#include <unistd.h>

#define HANDLER static __attribute__ ((noipa)) gboolean

static volatile guint sink;
static GMainLoop *loop;

HANDLER
quit (gpointer data)
{
  g_main_loop_quit (loop);
  return G_SOURCE_REMOVE;
}

HANDLER
sleep_in_handler (gpointer data)
{
  gint64 start_us = g_get_monotonic_time ();

  usleep (200000); /* the sleep */
  g_print ("\"sleep_in_handler\": %" G_GINT64_FORMAT "000}\n", g_get_monotonic_time () - start_us);
  g_timeout_add (300, quit, NULL);
  return G_SOURCE_REMOVE;
}

HANDLER
compute_in_handler (gpointer data)
{
  gint64 start_us = g_get_monotonic_time ();

  for (clock_t end = clock () + CLOCKS_PER_SEC / 5; clock () < end;)
    for (guint i = 0; i < 10000; i++)
      sink = sink * 31 / (i | 1) + i; /* the computation */
  g_print ("{\"compute_in_handler\": %" G_GINT64_FORMAT "000, ",
           g_get_monotonic_time () - start_us);
  g_timeout_add (300, sleep_in_handler, NULL);
  return G_SOURCE_REMOVE;
}

static void
on_painted (GdkFrameClock *clock)
{
  g_signal_handlers_disconnect_by_func (clock, on_painted, NULL);
  g_timeout_add (500, compute_in_handler, NULL);
}

int
main (void)
{
  gtk_init ();

  GtkWidget *window = gtk_window_new ();
  gtk_window_present (GTK_WINDOW (window));
  g_signal_connect (gtk_widget_get_frame_clock (window), "after-paint", G_CALLBACK (on_painted),
                    NULL);
  loop = g_main_loop_new (NULL, FALSE);
  g_main_loop_run (loop);
  return 0;
}
