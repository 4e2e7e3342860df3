/* Does the same work on two threads each time, and prints the seconds that it took. */
#include <glib.h>
#include <stdio.h>

#define N_STEPS 1000000000UL

static gpointer
work (gpointer seed)
{
  gsize value = (gsize) seed;

  for (gsize i = 0; i < N_STEPS; i++)
    value = value * 6364136223846793005UL + (value >> 7);
  return (gpointer) value;
}

int
main (int argc, char **argv)
{
  gint64 start_us = g_get_monotonic_time ();
  GThread *first = g_thread_new ("first", work, argv);
  GThread *second = g_thread_new ("second", work, argv);

  g_thread_join (first);
  g_thread_join (second);
  printf ("%f\n", (double) (g_get_monotonic_time () - start_us) / G_USEC_PER_SEC);
  return 0;
}
