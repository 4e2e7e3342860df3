#include "app/annotation/pane.h"

#include "app/annotation/details.h"
#include "app/annotation/downloads.h"
#include "app/annotation/editor.h"
#include "app/annotation/finder.h"
#include "app/annotation/keys.h"
#include "app/annotation/source-notice.h"
#include "app/annotation/spread.h"
#include "app/settings.h"
#include "query/annotation/wording.h"

#include <glib/gi18n.h>

typedef struct
{
  const HlFunction *function;
  HlBookmark bookmark;
} Visit;

struct _HlAnnotationPane
{
  GtkWidget parent_instance;

  GtkBox *content;
  GtkLabel *title;
  HlSourceNotice *notice;
  GtkStack *stack;
  AdwStatusPage *status;
  HlSpread *spread;
  HlFinder *finder;
  HlDetails *details;
  HlDownloads *downloads;
  GSimpleActionGroup *actions;

  HlDocument *document;
  HlAnnotation *annotation; /* NULL before the first */
  gboolean has_code;        /* whether the spread is on show */
  gboolean must_travel;     /* to @destination, or else the hottest line, with the next result */
  HlBookmark destination;
  GArray *history; /* the Visits that calls were entered from */
  gboolean is_selecting;
  char *location;
};

G_DEFINE_FINAL_TYPE (HlAnnotationPane, hl_annotation_pane, GTK_TYPE_WIDGET)

static GParamSpec *location_property;
static const char *const remembered_options[] = { "mode", "line-numbers", NULL };

static GSimpleAction *
get_action (HlAnnotationPane *self, const char *name)
{
  return G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name));
}

static gboolean
is_on (HlAnnotationPane *self, const char *name)
{
  g_autoptr (GVariant) state = g_action_get_state (G_ACTION (get_action (self, name)));

  return g_variant_get_boolean (state);
}

static HlSpreadMode
get_mode (HlAnnotationPane *self)
{
  g_autoptr (GVariant) state = g_action_get_state (G_ACTION (get_action (self, "mode")));
  const char *mode = g_variant_get_string (state, NULL);

  return (g_str_equal (mode, "assembly") ? 0 : HL_SHOW_SOURCE)
         | (g_str_equal (mode, "source") ? 0 : HL_SHOW_ASSEMBLY);
}

static HlScale
get_scale (HlAnnotationPane *self)
{
  return (HlScale){ is_on (self, "local"), is_on (self, "of-samples") };
}

static const HlAnnotatedFile *
get_file (HlAnnotationPane *self)
{
  guint32 file = self->has_code ? hl_spread_get_file (self->spread) : HL_NO_INDEX;

  return file == HL_NO_INDEX ? NULL : &self->annotation->files[file];
}

static char *
dup_location (HlAnnotationPane *self, gboolean full)
{
  HlBookmark at = self->has_code ? hl_spread_get_bookmark (self->spread) : (HlBookmark){ 0 };
  HlPlaceStyle style = full ? HL_PLACE_FULL : HL_PLACE_FOLDER;

  if (at.on_instruction)
    return hl_annotation_dup_instruction_place (self->annotation,
                                                hl_spread_get_spot (self->spread).index, style);
  return at.file ? hl_annotation_dup_place (self->annotation, at.file, at.line, style)
                 : g_strdup ("");
}

/* Everything that depends on where the cursor is. */
static void
show_cursor (HlAnnotationPane *self)
{
  static const char *const code_actions[] = { "hottest",   "hotter",        "colder",
                                              "enter",     "enter-call",    "find",
                                              "find-next", "find-previous", "copy-location" };
  const HlAnnotatedFile *file = get_file (self);

  for (guint i = 0; i < G_N_ELEMENTS (code_actions); i++)
    g_simple_action_set_enabled (get_action (self, code_actions[i]), self->has_code);
  g_simple_action_set_enabled (get_action (self, "edit"), file != NULL);
  g_simple_action_set_enabled (get_action (self, "locate"), file != NULL);
  g_simple_action_set_enabled (get_action (self, "back"), self->history->len > 0);
  hl_source_notice_show (self->notice, self->has_code ? self->annotation : NULL,
                         hl_spread_get_file (self->spread),
                         (get_mode (self) & HL_SHOW_ASSEMBLY) != 0);
  if (file && file->status == HL_SOURCE_MISSING && self->annotation->binary)
    hl_downloads_want_source (self->downloads, self->annotation->binary, file->name);

  if (self->has_code)
    {
      g_autofree char *description =
          hl_details_show (self->details, self->annotation, hl_spread_get_spot (self->spread),
                           hl_spread_get_bookmark (self->spread).line, get_scale (self));

      gtk_accessible_update_property (GTK_ACCESSIBLE (hl_spread_get_active_view (self->spread)),
                                      GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
    }

  g_autofree char *location = dup_location (self, is_on (self, "full-location"));
  if (!g_str_equal (location, self->location))
    {
      g_free (self->location);
      self->location = g_steal_pointer (&location);
      g_object_notify_by_pspec (G_OBJECT (self), location_property);
    }
}

static void
show_status (HlAnnotationPane *self)
{
  g_autofree char *text = hl_annotation_dup_notice (self->annotation, HL_NO_INDEX);
  g_autofree char *markup =
      g_markup_escape_text (text ? text : self->annotation->listing->problem, -1);

  adw_status_page_set_title (self->status, _ ("No Code to Show"));
  adw_status_page_set_description (self->status, markup);
}

static void
show_code (HlAnnotationPane *self)
{
  const HlAnnotation *annotation = self->annotation;
  const HlFunction *function = annotation->spec.function;
  HlPageOptions options = { get_scale (self), is_on (self, "line-numbers"),
                            is_on (self, "trust-changed") };

  self->has_code = annotation->n_lines > 0 || annotation->listing->n_instructions > 0;
  gtk_label_set_text (self->title, hl_function_get_name (function, HL_NAME_SHORT));
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->title),
                               hl_function_get_name (function, HL_NAME_FULL));
  g_simple_action_set_enabled (get_action (self, "charge-skid"), annotation->can_skid);
  g_simple_action_set_enabled (get_action (self, "all-events"),
                               annotation->analysis->sides->snapshot->n_events > 1);
  if (self->has_code)
    hl_spread_show (self->spread, self->annotation, get_mode (self), options);
  else
    show_status (self);
  gtk_stack_set_visible_child_name (self->stack, self->has_code ? "code" : "status");
}

/* @step is along the ranking from the cursor; 0 goes to its top. */
static void
go_to_hot_spot (HlAnnotationPane *self, int step)
{
  HlSpot spot = hl_spread_get_spot (self->spread);
  g_autoptr (GArray) ranking = hl_annotation_rank (self->annotation, spot.kind);
  guint rank = 0;

  while (rank < ranking->len && g_array_index (ranking, guint32, rank) != spot.index)
    rank++;
  rank = step == 0 || rank == ranking->len ? 0 : (rank + ranking->len + step) % ranking->len;
  spot.index = ranking->len > 0 ? g_array_index (ranking, guint32, rank) : 0;
  if (ranking->len > 0 || self->must_travel)
    hl_spread_go_to_spot (self->spread, spot);
}

typedef struct
{
  HlAnnotationSpec spec;
  HlAnnotation *previous;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->previous, hl_annotation_unref);
  g_free (request);
}

static gpointer
annotate (HlAnalysis *analysis, gpointer data)
{
  const Request *request = data;

  return hl_annotation_new (analysis, &request->spec, request->previous);
}

static void
select_function (HlAnnotationPane *self, const HlFunction *function, HlBookmark bookmark)
{
  self->is_selecting = TRUE;
  hl_document_select (self->document, function, bookmark.file, bookmark.line);
  self->is_selecting = FALSE;
}

static void
on_annotated (GObject *owner, gpointer result)
{
  HlAnnotationPane *self = HL_ANNOTATION_PANE (owner);
  const HlSelection *selection = hl_document_get_selection (self->document);
  g_autoptr (HlAnnotation) before = self->annotation;

  self->annotation = result;
  if (selection->by_user && selection->function != self->annotation->spec.function)
    select_function (self, self->annotation->spec.function, (HlBookmark){ 0 });
  /* Debug info has arrived, and with it the first line to go to. */
  self->must_travel |= before && before->n_lines == 0 && self->annotation->n_lines > 0;
  show_code (self);
  if (self->has_code
      && (self->must_travel ? !hl_spread_go_to_bookmark (self->spread, self->destination)
                            : !selection->by_user))
    go_to_hot_spot (self, 0);
  self->must_travel = FALSE;
  self->destination = (HlBookmark){ 0 };
  show_cursor (self);
}

static void
compute (HlAnnotationPane *self)
{
  static const HlJob job = { annotate, on_annotated, request_free,
                             (GDestroyNotify) hl_annotation_unref };
  Request request = { { hl_document_get_selection (self->document)->function,
                        is_on (self, "charge-skid"), is_on (self, "all-events") } };

  if (!request.spec.function)
    return;
  request.previous = self->annotation ? hl_annotation_ref (self->annotation) : NULL;
  hl_document_submit (self->document, self, &job, g_memdup2 (&request, sizeof request));
}

static void
travel (HlAnnotationPane *self, HlBookmark destination)
{
  self->must_travel = TRUE;
  self->destination = destination;
  compute (self);
}

/* Once the user works in the pane, it stops following the hottest function and line. */
static void
hold_still (HlAnnotationPane *self)
{
  const HlSelection *selection = hl_document_get_selection (self->document);

  if (!self->has_code || selection->by_user || !selection->function)
    return;
  select_function (self, self->annotation->spec.function, (HlBookmark){ 0 });
  if (self->must_travel)
    {
      self->must_travel = FALSE;
      compute (self);
    }
}

static void
on_selection_changed (HlAnnotationPane *self)
{
  const HlSelection *selection = hl_document_get_selection (self->document);

  if (self->is_selecting
      || (self->annotation && selection->function == self->annotation->spec.function
          && !selection->file && !self->must_travel))
    return;
  g_array_set_size (self->history, 0);
  travel (self, (HlBookmark){ selection->file, selection->line });
}

static void
on_moved (HlAnnotationPane *self)
{
  hold_still (self);
  show_cursor (self);
}

static gboolean
on_event (HlAnnotationPane *self, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type (event);

  if (type == GDK_SCROLL || type == GDK_BUTTON_PRESS || type == GDK_TOUCH_BEGIN)
    hold_still (self);
  return GDK_EVENT_PROPAGATE;
}

static void
on_hot_spot (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  const char *name = g_action_get_name (G_ACTION (action));

  go_to_hot_spot (data, g_str_equal (name, "colder") - g_str_equal (name, "hotter"));
  on_moved (data);
}

static void
remember_visit (HlAnnotationPane *self)
{
  Visit visit = { self->annotation->spec.function, hl_spread_get_bookmark (self->spread) };

  g_array_append_val (self->history, visit);
}

/* Into the call that @parameter names, or else the costliest; on a jump, to its target. */
static void
on_enter (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlAnnotationPane *self = data;
  HlSpot spot = hl_spread_get_spot (self->spread);
  HlSpot target = { spot.kind, HL_NO_INDEX };
  const HlCallee *call = hl_annotation_find_call (
      self->annotation, spot, parameter ? g_variant_get_string (parameter, NULL) : NULL);

  if (spot.kind == HL_SPOT_INSTRUCTION && !parameter)
    target.index = self->annotation->listing->instructions[spot.index].target;
  if (call && call->inlined)
    target.index = call->line;

  if (target.index != HL_NO_INDEX)
    {
      remember_visit (self);
      hl_spread_go_to_spot (self->spread, target);
      on_moved (self);
    }
  else if (call && call->function)
    {
      remember_visit (self);
      select_function (self, call->function, (HlBookmark){ 0 });
      travel (self, (HlBookmark){ 0 });
    }
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
on_back (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlAnnotationPane *self = data;
  Visit visit = g_array_index (self->history, Visit, self->history->len - 1);

  g_array_set_size (self->history, self->history->len - 1);
  g_simple_action_set_enabled (action, self->history->len > 0);
  select_function (self, visit.function, visit.bookmark);
  travel (self, visit.bookmark);
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
on_find (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlAnnotationPane *self = data;
  const char *name = g_action_get_name (G_ACTION (action));
  HlCodeView *view = hl_spread_get_active_view (self->spread);

  hold_still (self);
  if (g_str_equal (name, "find"))
    hl_finder_open (self->finder, view);
  else
    hl_finder_step (self->finder, view, g_str_equal (name, "find-next"));
}

static void
on_next_mode (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlSpreadMode mode = get_mode (data);

  g_action_change_state (G_ACTION (get_action (data, "mode")),
                         g_variant_new_string (mode == HL_SHOW_SOURCE     ? "both"
                                               : mode == HL_SHOW_ASSEMBLY ? "source"
                                                                          : "assembly"));
}

static void
on_copy_location (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autofree char *location = dup_location (self, TRUE);

  gdk_clipboard_set_text (gtk_widget_get_clipboard (self), location);
}

static void
on_edit (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlAnnotationPane *self = data;
  HlBookmark at = hl_spread_get_bookmark (self->spread);

  if (at.file)
    hl_editor_open (data, hl_annotation_get_current_path (self->annotation, at.file), at.line);
}

static void
on_locate (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlAnnotationPane *self = data;

  hold_still (self);
  hl_source_notice_locate (self->notice, get_file (self)->name);
}

static void
on_option_changed (GSimpleAction *action, GVariant *state, gpointer data)
{
  HlAnnotationPane *self = data;
  const char *name = g_action_get_name (G_ACTION (action));
  g_autofree char *key = g_strconcat ("annotation-", name, NULL);

  g_simple_action_set_state (action, state);
  if (g_strv_contains (remembered_options, name))
    g_settings_set_value (hl_settings_get (), key, state);
  if (!self->annotation)
    return;

  hold_still (self);
  show_code (self);
  show_cursor (self);
  if (g_str_equal (name, "charge-skid") || g_str_equal (name, "all-events"))
    compute (self);
}

static const GActionEntry action_entries[] = {
  { "mode", NULL, "s", "'source'", on_option_changed },
  { "line-numbers", .state = "true", .change_state = on_option_changed },
  { "full-location", .state = "false", .change_state = on_option_changed },
  { "local", .state = "false", .change_state = on_option_changed },
  { "of-samples", .state = "false", .change_state = on_option_changed },
  { "charge-skid", .state = "false", .change_state = on_option_changed },
  { "all-events", .state = "false", .change_state = on_option_changed },
  { "trust-changed", .state = "false", .change_state = on_option_changed },
  { "next-mode", on_next_mode },
  { "hottest", on_hot_spot },
  { "hotter", on_hot_spot },
  { "colder", on_hot_spot },
  { "enter", on_enter },
  { "enter-call", on_enter, "s" },
  { "back", on_back },
  { "find", on_find },
  { "find-next", on_find },
  { "find-previous", on_find },
  { "copy-location", on_copy_location },
  { "edit", on_edit },
  { "locate", on_locate },
};

GtkWidget *
hl_annotation_pane_new (HlDocument *document)
{
  HlAnnotationPane *self = g_object_new (HL_TYPE_ANNOTATION_PANE, NULL);

  self->document = g_object_ref (document);
  self->downloads = hl_downloads_new (document);
  gtk_box_append (self->content, GTK_WIDGET (self->downloads));
  g_signal_connect_object (document, "changed", G_CALLBACK (compute), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "selection-changed", G_CALLBACK (on_selection_changed), self,
                           G_CONNECT_SWAPPED);
  show_cursor (self);
  on_selection_changed (self);
  return GTK_WIDGET (self);
}

/* GTK would grab the focus instead, and so skip the controls above the code. */
static gboolean
hl_annotation_pane_focus (GtkWidget *widget, GtkDirectionType direction)
{
  return gtk_widget_child_focus (GTK_WIDGET (HL_ANNOTATION_PANE (widget)->content), direction);
}

static gboolean
hl_annotation_pane_grab_focus (GtkWidget *widget)
{
  HlAnnotationPane *self = HL_ANNOTATION_PANE (widget);

  hold_still (self);
  return self->has_code
         && gtk_widget_grab_focus (GTK_WIDGET (hl_spread_get_active_view (self->spread)));
}

static void
hl_annotation_pane_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_string (value, HL_ANNOTATION_PANE (object)->location);
}

static void
hl_annotation_pane_dispose (GObject *object)
{
  HlAnnotationPane *self = HL_ANNOTATION_PANE (object);

  self->has_code = FALSE;
  gtk_widget_dispose_template (GTK_WIDGET (self), HL_TYPE_ANNOTATION_PANE);
  G_OBJECT_CLASS (hl_annotation_pane_parent_class)->dispose (object);
}

static void
hl_annotation_pane_finalize (GObject *object)
{
  HlAnnotationPane *self = HL_ANNOTATION_PANE (object);

  g_clear_pointer (&self->annotation, hl_annotation_unref);
  g_object_unref (self->document);
  g_object_unref (self->actions);
  g_array_unref (self->history);
  g_free (self->location);
  G_OBJECT_CLASS (hl_annotation_pane_parent_class)->finalize (object);
}

static void
hl_annotation_pane_class_init (HlAnnotationPaneClass *class)
{
  GObjectClass *object_class = G_OBJECT_CLASS (class);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  object_class->get_property = hl_annotation_pane_get_property;
  object_class->dispose = hl_annotation_pane_dispose;
  object_class->finalize = hl_annotation_pane_finalize;
  widget_class->focus = hl_annotation_pane_focus;
  widget_class->grab_focus = hl_annotation_pane_grab_focus;
  location_property =
      g_param_spec_string ("location", NULL, NULL, "", G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (object_class, 1, location_property);

  g_type_ensure (HL_TYPE_DETAILS);
  g_type_ensure (HL_TYPE_FINDER);
  g_type_ensure (HL_TYPE_SOURCE_NOTICE);
  g_type_ensure (HL_TYPE_SPREAD);
  gtk_widget_class_set_layout_manager_type (widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/hotline/Hotline/annotation.ui");
  gtk_widget_class_bind_template_child (widget_class, HlAnnotationPane, content);
  gtk_widget_class_bind_template_child (widget_class, HlAnnotationPane, title);
  gtk_widget_class_bind_template_child (widget_class, HlAnnotationPane, notice);
  gtk_widget_class_bind_template_child (widget_class, HlAnnotationPane, stack);
  gtk_widget_class_bind_template_child (widget_class, HlAnnotationPane, status);
  gtk_widget_class_bind_template_child (widget_class, HlAnnotationPane, spread);
  gtk_widget_class_bind_template_child (widget_class, HlAnnotationPane, finder);
  gtk_widget_class_bind_template_child (widget_class, HlAnnotationPane, details);
  gtk_widget_class_bind_template_callback (widget_class, on_moved);
  gtk_widget_class_bind_template_callback (widget_class, on_event);
}

static void
hl_annotation_pane_init (HlAnnotationPane *self)
{
  self->location = g_strdup ("");
  self->history = g_array_new (FALSE, FALSE, sizeof (Visit));
  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), action_entries,
                                   G_N_ELEMENTS (action_entries), self);
  for (const char *const *name = remembered_options; *name; name++)
    {
      g_autofree char *key = g_strconcat ("annotation-", *name, NULL);
      g_autoptr (GVariant) state = g_settings_get_value (hl_settings_get (), key);

      g_simple_action_set_state (get_action (self, *name), state);
    }
  gtk_widget_insert_action_group (GTK_WIDGET (self), "annotation", G_ACTION_GROUP (self->actions));
  gtk_widget_init_template (GTK_WIDGET (self));
  hl_annotation_add_keys (GTK_WIDGET (self), GTK_WIDGET (self->spread));
}
