/* An application that hands over to its first instance, which keeps busy once it is activated. */
#include <gio/gio.h>
#include <stdio.h>

static gboolean
keep_busy (gpointer unused)
{
  for (volatile int i = 0; i < 100000; i++)
    continue;
  return G_SOURCE_CONTINUE;
}

static void
on_startup (GApplication *application)
{
  g_application_hold (application);
  puts ("# ready");
  fflush (stdout);
}

static void
on_activate (GApplication *application)
{
  g_idle_add (keep_busy, NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GApplication) application =
      g_application_new ("org.hotline.Single", G_APPLICATION_DEFAULT_FLAGS);

  g_signal_connect (application, "startup", G_CALLBACK (on_startup), NULL);
  g_signal_connect (application, "activate", G_CALLBACK (on_activate), NULL);
  return g_application_run (application, argc, argv);
}
