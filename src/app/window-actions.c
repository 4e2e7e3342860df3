#include "app/window-actions.h"

#include "app/comparing.h"
#include "app/counters/counters.h"
#include "app/dialogs.h"
#include "app/exporting.h"
#include "app/saving.h"

#include <glib/gi18n.h>

static HlCapture *
get_capture (HlWindow *window)
{
  HlDocument *document = hl_window_get_document (window);

  return document ? hl_session_get_capture (hl_document_get_session (document)) : NULL;
}

static void
open_chosen (GtkWindow *window, const char *path, gconstpointer data)
{
  hl_window_open (HL_WINDOW (window), path);
}

static void
on_open (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_dialogs_choose_file (window, _ ("Open a Recording"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
                          open_chosen, NULL);
}

static void
on_open_path (GSimpleAction *action, GVariant *path, gpointer window)
{
  hl_window_open (window, g_variant_get_bytestring (path));
}

static void
on_home (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_saving_confirm_leaving (window, hl_window_go_home);
}

static void
on_stop (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_window_stop (window, NULL);
}

static void
on_pause (GSimpleAction *action, GVariant *paused, gpointer window)
{
  hl_capture_set_paused (get_capture (window), g_variant_get_boolean (paused));
  g_simple_action_set_state (action, paused);
  hl_profile_page_update (hl_window_get_page (window));
}

static void
on_run_again (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_window_stop (window, hl_window_start_again);
}

/* The running capture goes on until the new one has permission. */
static void
on_unlock (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_dup_unlocked_spec (get_capture (window));

  hl_window_start (window, spec);
}

static void
on_counters (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_counters_window_present_beside (window, get_capture (window));
}

static void
on_save (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_saving_save (window, HL_SAVE_WHOLE);
}

static void
on_save_range (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_saving_save (window, HL_SAVE_RANGE);
}

static void
on_save_with_source (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_saving_save (window, HL_SAVE_WITH_SOURCE);
}

static void
on_export_svg (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_exporting_export (window, HL_EXPORT_SVG);
}

static void
on_export_folded (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_exporting_export (window, HL_EXPORT_FOLDED);
}

static void
on_export_pprof (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_exporting_export (window, HL_EXPORT_PPROF);
}

static void
on_compare (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_comparing_choose_baseline (window);
}

static void
on_stop_comparing (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_profile_page_compare (hl_window_get_page (window), NULL, NULL);
}

static void
on_annotation (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  hl_profile_page_focus_annotation (hl_window_get_page (window));
}

void
hl_window_actions_add (HlWindow *window)
{
  static const GActionEntry entries[] = {
    { "open", on_open },
    { "open-path", on_open_path, "ay" },
    { "home", on_home },
    { "stop", on_stop },
    { "pause", NULL, NULL, "false", on_pause },
    { "run-again", on_run_again },
    { "unlock", on_unlock },
    { "counters", on_counters },
    { "save", on_save },
    { "save-range", on_save_range },
    { "save-with-source", on_save_with_source },
    { "export-svg", on_export_svg },
    { "export-folded", on_export_folded },
    { "export-pprof", on_export_pprof },
    { "compare", on_compare },
    { "stop-comparing", on_stop_comparing },
    { "annotation", on_annotation },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (window), entries, G_N_ELEMENTS (entries), window);
  hl_window_actions_update (window);
}

static GSimpleAction *
get_action (HlWindow *window, const char *name)
{
  return G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (window), name));
}

/* A NULL @object takes the action away. */
static void
set_toggle (HlWindow *window, const char *name, gpointer object, const char *property)
{
  g_autoptr (GPropertyAction) action =
      object ? g_property_action_new (name, object, property) : NULL;

  g_action_map_remove_action (G_ACTION_MAP (window), name);
  if (action)
    g_action_map_add_action (G_ACTION_MAP (window), G_ACTION (action));
}

void
hl_window_actions_attach (HlWindow *window)
{
  HlProfilePage *page = hl_window_get_page (window);
  HlCapture *capture = get_capture (window);

  set_toggle (window, "freeze", hl_window_get_document (window), "frozen");
  set_toggle (window, "info", page ? hl_profile_page_get_info_toggle (page) : NULL, "active");
  set_toggle (window, "output", page ? hl_profile_page_get_output (page) : NULL, "visible");
  g_simple_action_set_state (get_action (window, "pause"),
                             g_variant_new_boolean (capture && hl_capture_is_paused (capture)));
  hl_window_actions_update (window);
}

void
hl_window_actions_update (HlWindow *window)
{
  HlDocument *document = hl_window_get_document (window);
  HlCapture *capture = get_capture (window);
  gboolean running = document && hl_document_is_running (document);
  gboolean live = running && hl_session_is_live (hl_document_get_session (document));
  gboolean loaded = document && (live || !running);
  const struct
  {
    const char *name;
    gboolean enabled;
  } actions[] = {
    { "home", document != NULL },
    { "annotation", document != NULL },
    { "stop", live },
    { "pause", live && capture },
    { "run-again", capture != NULL },
    { "unlock", capture != NULL },
    { "counters", live && capture },
    { "save", loaded },
    { "save-with-source", loaded },
    { "save-range", loaded && hl_document_get_query (document)->to_ns != 0 },
    { "export-svg", loaded },
    { "export-folded", loaded },
    { "export-pprof", loaded },
    { "compare", loaded },
    { "stop-comparing", document && hl_document_get_baseline (document) },
  };

  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    g_simple_action_set_enabled (get_action (window, actions[i].name), actions[i].enabled);
}
