#include "app/views/pacer.h"

#define POLL_MS 50
#define AIMING_US (400 * G_TIME_SPAN_MILLISECOND)
/* A restless pointer must not stop a live view; only a button that is held down can. */
#define MAX_HOLD_US (900 * G_TIME_SPAN_MILLISECOND)

struct HlPacer
{
  GtkWidget *view;
  HlDocument *document;
  const HlJob *job;
  gpointer (*make_request) (GtkWidget *view);
  void (*show) (GtkWidget *view, gpointer result);

  gboolean stale;
  gboolean urgent;      /* the result to come answers the user, rather than a refresh */
  guint64 seen_tick;    /* how many samples the document had at its last change */
  gpointer held_result; /* waiting for the pointer to rest */
  guint poll_source;
  gint64 held_since_us;

  gboolean pressed;
  double pointer_x, pointer_y;
  gint64 moved_us, released_us;
};

#define PACER_KEY "hl-pacer"

static void
drop_held_result (HlPacer *pacer)
{
  g_clear_handle_id (&pacer->poll_source, g_source_remove);
  if (pacer->held_result != NULL)
    pacer->job->free_result (g_steal_pointer (&pacer->held_result));
}

static gboolean
is_in_use (HlPacer *pacer)
{
  gint64 now_us = g_get_monotonic_time ();

  return pacer->pressed || now_us < pacer->released_us + AIMING_US
         || (now_us < pacer->moved_us + AIMING_US && now_us < pacer->held_since_us + MAX_HOLD_US);
}

static gboolean
poll_pointer (gpointer data)
{
  HlPacer *pacer = data;

  if (is_in_use (pacer))
    return G_SOURCE_CONTINUE;
  pacer->poll_source = 0;
  pacer->show (pacer->view, g_steal_pointer (&pacer->held_result));
  return G_SOURCE_REMOVE;
}

void
hl_pacer_deliver (GObject *view, gpointer result)
{
  HlPacer *pacer = g_object_get_data (view, PACER_KEY);

  if (pacer->held_result == NULL)
    pacer->held_since_us = g_get_monotonic_time ();
  drop_held_result (pacer);

  if (!pacer->urgent && is_in_use (pacer))
    {
      pacer->held_result = result;
      pacer->poll_source = g_timeout_add (POLL_MS, poll_pointer, pacer);
      return;
    }
  pacer->urgent = FALSE;
  pacer->show (pacer->view, result);
}

static void
submit (HlPacer *pacer)
{
  pacer->stale = !gtk_widget_get_mapped (pacer->view);
  if (!pacer->stale)
    hl_document_submit (pacer->document, pacer->view, pacer->job,
                        pacer->make_request (pacer->view));
}

void
hl_pacer_update (HlPacer *pacer)
{
  pacer->urgent = TRUE;
  submit (pacer);
}

static void
on_document_changed (GtkWidget *view)
{
  HlPacer *pacer = g_object_get_data (G_OBJECT (view), PACER_KEY);
  guint64 tick = hl_document_get_query (pacer->document)->ticks[0];

  pacer->urgent |= tick == pacer->seen_tick;
  pacer->seen_tick = tick;
  submit (pacer);
}

static void
on_map (HlPacer *pacer)
{
  pacer->pressed = FALSE;
  if (pacer->stale)
    hl_pacer_update (pacer);
}

static gboolean
watch_pointer (HlPacer *pacer, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type (event);
  double x, y;

  if (type == GDK_BUTTON_PRESS)
    pacer->pressed = gdk_button_event_get_button (event) == GDK_BUTTON_PRIMARY;
  else if (type == GDK_BUTTON_RELEASE)
    {
      pacer->pressed = FALSE;
      pacer->released_us = g_get_monotonic_time ();
    }
  /* GTK repeats the last motion after each layout. */
  else if (type == GDK_MOTION_NOTIFY && gdk_event_get_position (event, &x, &y)
           && (x != pacer->pointer_x || y != pacer->pointer_y))
    {
      pacer->pressed = (gdk_event_get_modifier_state (event) & GDK_BUTTON1_MASK) != 0;
      pacer->pointer_x = x;
      pacer->pointer_y = y;
      pacer->moved_us = g_get_monotonic_time ();
    }
  return GDK_EVENT_PROPAGATE;
}

static void
free_pacer (gpointer data)
{
  HlPacer *pacer = data;

  drop_held_result (pacer);
  g_object_unref (pacer->document);
  g_free (pacer);
}

HlPacer *
hl_pacer_new (GtkWidget *view, HlDocument *document, const HlJob *job,
              gpointer (*make_request) (GtkWidget *view),
              void (*show) (GtkWidget *view, gpointer result))
{
  HlPacer *pacer = g_new (HlPacer, 1);
  GtkEventController *watcher = gtk_event_controller_legacy_new ();

  *pacer = (HlPacer){ view, g_object_ref (document), job, make_request, show, .stale = TRUE };
  g_object_set_data_full (G_OBJECT (view), PACER_KEY, pacer, free_pacer);
  g_signal_connect_object (document, "changed", G_CALLBACK (on_document_changed), view,
                           G_CONNECT_SWAPPED);
  g_signal_connect_data (view, "map", G_CALLBACK (on_map), pacer, NULL,
                         G_CONNECT_SWAPPED | G_CONNECT_AFTER);

  gtk_event_controller_set_propagation_phase (watcher, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (watcher, "event", G_CALLBACK (watch_pointer), pacer);
  gtk_widget_add_controller (view, watcher);
  return pacer;
}
