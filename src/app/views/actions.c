#include "app/views/actions.h"

#include "app/views/views.h"
#include "query/table.h"

#define ACTIONS_KEY "hl-view-actions"
#define KEYS_KEY "hl-view-keys"

static const char *const history_names[] = {
  [HL_HISTORY_ALL] = "all",
  [HL_HISTORY_ZERO] = "zero",
  [HL_HISTORY_DECAY] = "decay",
};

static void
set_history (HlDocument *document, HlHistory history)
{
  HlQuery query = *hl_document_get_query (document);

  query.history = history;
  query.from_ns = query.to_ns = 0; /* a range would override it */
  hl_document_set_query (document, &query);
}

static void
change_history (GSimpleAction *action, GVariant *state, gpointer document)
{
  for (HlHistory history = 0; history < G_N_ELEMENTS (history_names); history++)
    if (g_str_equal (history_names[history], g_variant_get_string (state, NULL)))
      set_history (document, history);
}

static void
toggle_history (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  gboolean is_zero = hl_document_get_query (document)->history == HL_HISTORY_ZERO;

  set_history (document, is_zero ? HL_HISTORY_DECAY : HL_HISTORY_ZERO);
}

static void
set_relative (HlDocument *document, gboolean relative)
{
  HlQuery query = *hl_document_get_query (document);

  query.relative = relative;
  hl_document_set_query (document, &query);
}

static void
change_percentage (GSimpleAction *action, GVariant *state, gpointer document)
{
  set_relative (document, g_str_equal (g_variant_get_string (state, NULL), "relative"));
}

static void
toggle_percentage (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  set_relative (document, !hl_document_get_query (document)->relative);
}

static void
change_my_code (GSimpleAction *action, GVariant *state, gpointer document)
{
  HlQuery query = *hl_document_get_query (document);

  query.my_code = g_variant_get_boolean (state);
  hl_document_set_query (document, &query);
}

static void
change_inline (GSimpleAction *action, GVariant *state, gpointer document)
{
  HlQuery query = *hl_document_get_query (document);

  query.inline_frames = g_variant_get_boolean (state);
  hl_document_set_query (document, &query);
}

/* For the actions that have the name of one of the document's properties. */
static void
change_property (GSimpleAction *action, GVariant *state, gpointer document)
{
  g_object_set (document, g_action_get_name (G_ACTION (action)), g_variant_get_double (state),
                NULL);
}

static void
step_property (HlDocument *document, const char *name, const double *steps, guint n_steps)
{
  double value;
  guint next = 0;

  g_object_get (document, name, &value, NULL);
  while (next < n_steps && steps[next] <= value)
    next++;
  g_object_set (document, name, steps[next < n_steps ? next : 0], NULL);
}

static void
next_interval (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  static const double steps[] = { 0.25, 0.5, 1, 2, 5 };

  step_property (document, "interval", steps, G_N_ELEMENTS (steps));
}

static void
next_percent_limit (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  static const double steps[] = { 0, 0.1, 0.5, 1, 5 };

  step_property (document, "percent-limit", steps, G_N_ELEMENTS (steps));
}

/* Any value matches a NULL one. Returns the number of filters if there is none. */
static guint
find_filter (const HlQuery *query, HlViewFilter wanted)
{
  guint i = 0;

  while (i < query->n_filters
         && !(query->filters[i].kind == wanted.kind && query->filters[i].exclude == wanted.exclude
              && (wanted.value == NULL || g_strcmp0 (query->filters[i].value, wanted.value) == 0)))
    i++;
  return i;
}

static gboolean
has_filter (const HlQuery *query, HlViewFilter wanted)
{
  return find_filter (query, wanted) < query->n_filters;
}

static void
drop_filters (HlQuery *query, HlViewFilter unwanted)
{
  while (has_filter (query, unwanted))
    hl_query_remove_filter (query, find_filter (query, unwanted));
}

static void
set_filter (HlDocument *document, HlViewFilter filter, gboolean present)
{
  HlQuery query = *hl_document_get_query (document);

  if (!present)
    drop_filters (&query, filter);
  else
    {
      /* Together with its opposite it would leave nothing. */
      drop_filters (&query, (HlViewFilter){ filter.kind, !filter.exclude, filter.value });
      hl_query_add_filter (&query, filter.kind, filter.value, filter.exclude);
    }
  hl_document_set_query (document, &query);
}

static HlViewFilter
parse_filter (GVariant *parameter)
{
  guint32 kind;
  HlViewFilter filter;

  g_variant_get (parameter, "(u&sb)", &kind, &filter.value, &filter.exclude);
  filter.kind = MIN (kind, HL_VIEW_FILTER_KERNEL);
  if (filter.kind == HL_VIEW_FILTER_KERNEL)
    filter.value = NULL;
  return filter;
}

static void
add_filter (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  set_filter (document, parse_filter (parameter), TRUE);
}

static void
toggle_filter (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  HlViewFilter filter = parse_filter (parameter);

  set_filter (document, filter, !has_filter (hl_document_get_query (document), filter));
}

static const HlViewFilter no_kernel = { HL_VIEW_FILTER_KERNEL, .exclude = TRUE };
static const HlViewFilter no_user = { HL_VIEW_FILTER_KERNEL };

static void
change_hide_kernel (GSimpleAction *action, GVariant *state, gpointer document)
{
  set_filter (document, no_kernel, g_variant_get_boolean (state));
}

static void
change_hide_user (GSimpleAction *action, GVariant *state, gpointer document)
{
  set_filter (document, no_user, g_variant_get_boolean (state));
}

/* As in perf, the key that zooms in also zooms out again. */
static gboolean
zoom_out (HlDocument *document, HlViewFilterKind kind)
{
  if (!has_filter (hl_document_get_query (document), (HlViewFilter){ kind }))
    return FALSE;
  set_filter (document, (HlViewFilter){ kind }, FALSE);
  return TRUE;
}

static void
zoom_module (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  const HlFunction *function = hl_document_get_selection (document)->function;

  if (!zoom_out (document, HL_VIEW_FILTER_DSO) && function != NULL && function->binary != NULL)
    set_filter (document,
                (HlViewFilter){ HL_VIEW_FILTER_DSO, FALSE, hl_binary_get_name (function->binary) },
                TRUE);
}

static gpointer
find_busiest_thread (HlAnalysis *analysis, gpointer function)
{
  HlTableSpec spec = { .keys = HL_KEY_TID | HL_KEY_DSO | HL_KEY_SYMBOL, .order = HL_ORDER_TOTAL };
  g_autoptr (HlTable) table = hl_table_new (analysis, &spec);

  for (guint i = 0; i < table->n_rows; i++)
    if (table->rows[i].place->function == function)
      return g_strdup_printf ("%d", table->rows[i].place->tid);
  return NULL;
}

static void
keep_thread (GObject *document, gpointer tid)
{
  if (tid != NULL)
    set_filter (HL_DOCUMENT (document), (HlViewFilter){ HL_VIEW_FILTER_TID, FALSE, tid }, TRUE);
  g_free (tid);
}

static void
zoom_thread (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  static const HlJob job = { find_busiest_thread, keep_thread, NULL, g_free };

  if (!zoom_out (document, HL_VIEW_FILTER_TID))
    hl_document_submit (document, document, &job,
                        (gpointer) hl_document_get_selection (document)->function);
}

static void
clear_filters (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  HlQuery query = *hl_document_get_query (document);

  query.n_filters = 0;
  hl_document_set_query (document, &query);
}

static void
clear_range (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  set_history (document, hl_document_get_query (document)->history);
}

static void
undo (GSimpleAction *action, GVariant *parameter, gpointer document)
{
  hl_document_undo (document);
}

static const GActionEntry entries[] = {
  { "history", NULL, "s", "'all'", change_history },
  { "toggle-history", toggle_history },
  { "interval", NULL, "d", "1.0", change_property },
  { "next-interval", next_interval },
  { "percentage", NULL, "s", "'absolute'", change_percentage },
  { "toggle-percentage", toggle_percentage },
  { "percent-limit", NULL, "d", "0.0", change_property },
  { "next-percent-limit", next_percent_limit },
  { "my-code", NULL, NULL, "false", change_my_code },
  { "inline", NULL, NULL, "false", change_inline },
  { "hide-kernel", NULL, NULL, "false", change_hide_kernel },
  { "hide-user", NULL, NULL, "false", change_hide_user },
  { "zoom-module", zoom_module },
  { "zoom-thread", zoom_thread },
  { "add-filter", add_filter, "(usb)" },
  { "toggle-filter", toggle_filter, "(usb)" },
  { "clear-filters", clear_filters },
  { "clear-range", clear_range },
  { "undo", undo },

  /* Watched by widgets. */
  { "page", NULL, "s" },
  { "search" },
  { "offer-filters" },
  { "choose-groups" },
  { "group-process", .state = "false" },
  { "group-thread", .state = "false" },
  { "group-cpu", .state = "false" },
  { "group-module", .state = "false" },
  { "relatives", .state = "true" },
  { "fold-recursion", .state = "false" },
  { "more-lanes", .state = "false" },
  { "focus-timeline" },
};

static const struct
{
  const char *trigger, *action, *target;
} shortcuts[] = {
  { "z", "view.toggle-history" },
  { "<Shift>z", "view.history", "all" },
  { "<Shift>i", "view.next-interval" },
  { "<Shift>f", "view.toggle-percentage" },
  { "<Shift>l", "view.next-percent-limit" },
  { "m", "view.my-code" },
  { "i", "view.inline" },
  { "<Shift>k", "view.hide-kernel" },
  { "<Shift>u", "view.hide-user" },
  { "d", "view.zoom-module" },
  { "t", "view.zoom-thread" },
  { "<Control>z", "view.undo" },
  { "slash|<Control>f", "view.search" },
  { "g", "view.choose-groups" },
  { "c", "view.relatives" },
  { "r", "view.fold-recursion" },
  { "<Shift>t", "view.focus-timeline" },
  { "<Alt>1", "view.page", "functions" },
  { "<Alt>2", "view.page", "tree" },
  { "<Alt>3", "view.page", "flame" },
  { "<Alt>4", "view.page", "lines" },
  { "<Alt>5", "view.page", "stalls" },
};

static GSimpleAction *
get_action (HlDocument *document, const char *name)
{
  return G_SIMPLE_ACTION (
      g_action_map_lookup_action (G_ACTION_MAP (hl_view_actions_get (document)), name));
}

static void
set_state (HlDocument *document, const char *name, GVariant *state)
{
  g_simple_action_set_state (get_action (document, name), state);
}

static void
set_enabled (HlDocument *document, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (get_action (document, name), enabled);
}

static void
mirror_document (HlDocument *document)
{
  const HlQuery *query = hl_document_get_query (document);
  gboolean live =
      hl_document_is_running (document) && hl_session_is_live (hl_document_get_session (document));
  gboolean can_undo;
  double interval_s;

  g_object_get (document, "can-undo", &can_undo, "interval", &interval_s, NULL);
  set_state (document, "history",
             g_variant_new_string (query->to_ns == 0 ? history_names[query->history] : ""));
  set_state (document, "interval", g_variant_new_double (interval_s));
  set_state (document, "percentage",
             g_variant_new_string (query->relative ? "relative" : "absolute"));
  set_state (document, "percent-limit",
             g_variant_new_double (hl_document_get_percent_limit (document)));
  set_state (document, "my-code", g_variant_new_boolean (query->my_code));
  set_state (document, "inline", g_variant_new_boolean (query->inline_frames));
  set_state (document, "hide-kernel", g_variant_new_boolean (has_filter (query, no_kernel)));
  set_state (document, "hide-user", g_variant_new_boolean (has_filter (query, no_user)));

  set_enabled (document, "history", live);
  set_enabled (document, "toggle-history", live);
  set_enabled (document, "interval", live);
  set_enabled (document, "next-interval", live);
  set_enabled (document, "clear-filters", query->n_filters > 0);
  set_enabled (document, "clear-range", query->to_ns != 0);
  set_enabled (document, "undo", can_undo);
}

GActionGroup *
hl_view_actions_get (HlDocument *document)
{
  GSimpleActionGroup *group = g_object_get_data (G_OBJECT (document), ACTIONS_KEY);

  if (group == NULL)
    {
      group = g_simple_action_group_new ();
      g_action_map_add_action_entries (G_ACTION_MAP (group), entries, G_N_ELEMENTS (entries),
                                       document);
      g_object_set_data_full (G_OBJECT (document), ACTIONS_KEY, group, g_object_unref);
      g_signal_connect (document, "changed", G_CALLBACK (mirror_document), NULL);
      g_signal_connect (document, "notify", G_CALLBACK (mirror_document), NULL);
      mirror_document (document);
    }
  return G_ACTION_GROUP (group);
}

void
hl_view_actions_watch (HlDocument *document, const char *name, GCallback callback, gpointer widget)
{
  GSimpleAction *action = get_action (document, name);
  gboolean has_state = g_action_get_state_type (G_ACTION (action)) != NULL;

  g_signal_connect_object (action, has_state ? "notify::state" : "activate", callback, widget,
                           G_CONNECT_SWAPPED);
}

gboolean
hl_view_actions_is_on (HlDocument *document, const char *name)
{
  g_autoptr (GVariant) state = g_action_get_state (G_ACTION (get_action (document, name)));

  return g_variant_get_boolean (state);
}

/* In the bubble phase, so that letters typed into an entry stay there. */
static GtkEventController *
create_keys (void)
{
  GtkEventController *keys = gtk_shortcut_controller_new ();

  for (guint i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    {
      GtkShortcut *shortcut =
          gtk_shortcut_new (gtk_shortcut_trigger_parse_string (shortcuts[i].trigger),
                            gtk_named_action_new (shortcuts[i].action));

      if (shortcuts[i].target != NULL)
        gtk_shortcut_set_arguments (shortcut, g_variant_new_string (shortcuts[i].target));
      gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (keys), shortcut);
    }
  return keys;
}

void
hl_view_actions_attach (GtkWidget *window, HlDocument *document)
{
  if (g_object_get_data (G_OBJECT (window), KEYS_KEY) == NULL)
    {
      GtkEventController *keys = create_keys ();

      g_object_set_data (G_OBJECT (window), KEYS_KEY, keys);
      gtk_widget_add_controller (window, keys);
    }

  /* The actions point at the document, which must last while the window has them. */
  gtk_widget_insert_action_group (window, "view",
                                  document != NULL ? hl_view_actions_get (document) : NULL);
  g_object_set_data_full (G_OBJECT (window), ACTIONS_KEY,
                          document != NULL ? g_object_ref (document) : NULL,
                          document != NULL ? g_object_unref : NULL);
}
