#include "app/waiting/stall-list.h"

#include "app/tab-stop.h"
#include "app/views/pacer.h"
#include "app/views/wording.h"
#include "base/text.h"

#include <glib/gi18n.h>

#define LENGTH_CHARACTERS 7
#define MILLISECOND_NS 1000000

G_DECLARE_FINAL_TYPE (HlStallList, hl_stall_list, HL, STALL_LIST, AdwBin)

struct _HlStallList
{
  AdwBin parent_instance;

  HlDocument *document;
  HlStalls *stalls;

  GtkStack *stack;
  AdwStatusPage *empty;
  GtkListBox *rows;
  GtkLabel *summary;
};

G_DEFINE_FINAL_TYPE (HlStallList, hl_stall_list, ADW_TYPE_BIN)

char *
hl_wording_dup_stall (const HlSnapshot *snapshot, const HlStall *stall)
{
  g_autofree char *start = hl_wording_dup_time (snapshot, stall->from_ns, MILLISECOND_NS);
  g_autofree char *states = hl_thread_states_dup_text (stall->time_ns);

  /* Translators: a thread, a moment, and what the thread did. */
  return g_strdup_printf (stall->unfinished ? _ ("%s from %s, not back yet: %s")
                                            : _ ("%s at %s: %s"),
                          stall->task.comm, start, states);
}

void
hl_document_show_stall (HlDocument *document, const HlStall *stall)
{
  HlQuery query = *hl_document_get_query (document);

  hl_stall_select (stall, hl_document_get_snapshot (document), &query);
  hl_document_set_query (document, &query);
  hl_document_select (document, stall->culprit.function, stall->culprit.file, stall->culprit.line);
}

static gpointer
make_request (GtkWidget *view)
{
  return NULL;
}

static gpointer
compute (HlAnalysis *analysis, gpointer request)
{
  return hl_stalls_new (analysis, HL_FRAME_NS, HL_STALLS_SHOWN);
}

static const HlJob job = { compute, hl_pacer_deliver, g_free, (GDestroyNotify) hl_stalls_free };

/* A row stands for a position, so that a refresh keeps the focus and the scroll position. */
static GtkListBoxRow *
get_row (HlStallList *self, guint position)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (self->rows, position);

  if (row == NULL)
    {
      GtkWidget *length =
          g_object_new (GTK_TYPE_LABEL, "xalign", 1.0f, "width-chars", LENGTH_CHARACTERS,
                        "css-classes", (const char *[]){ "heading", "numeric", NULL }, NULL);

      GtkWidget *mark = g_object_new (GTK_TYPE_IMAGE, "icon-name", "object-select-symbolic",
                                      "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

      row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                          "title-lines", 1, "subtitle-lines", 2, NULL);
      adw_action_row_add_prefix (ADW_ACTION_ROW (row), length);
      adw_action_row_add_suffix (ADW_ACTION_ROW (row), mark);
      g_object_set_data (G_OBJECT (row), "length", length);
      g_object_set_data (G_OBJECT (row), "mark", mark);
      gtk_list_box_append (self->rows, GTK_WIDGET (row));
    }
  return row;
}

static void
fill_row (GtkListBoxRow *row, const HlStall *stall, const HlAnalysis *analysis)
{
  const HlSnapshot *snapshot = analysis->sides[HL_SIDE_CURRENT].snapshot;
  gboolean shown = stall->from_ns == analysis->query.from_ns;
  g_autofree char *length = hl_text_format_duration ((double) hl_stall_get_length_ns (stall));
  g_autofree char *culprit = hl_stall_dup_culprit (stall, HL_NAME_SHORT);
  g_autofree char *circumstances = hl_wording_dup_stall (snapshot, stall);
  g_autofree char *label = g_strjoin (", ", length, culprit, circumstances, NULL);

  gtk_label_set_text (g_object_get_data (G_OBJECT (row), "length"), length);
  gtk_widget_set_visible (g_object_get_data (G_OBJECT (row), "mark"), shown);
  gtk_accessible_update_state (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_STATE_SELECTED, shown, -1);
  g_object_set (row, "title", culprit, "subtitle", circumstances, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

static void
show_summary (HlStallList *self, const HlStalls *stalls)
{
  g_autofree char *summary = hl_stalls_dup_summary (stalls);

  gtk_label_set_text (self->summary, summary);
  adw_status_page_set_title (self->empty,
                             stalls->n_loops > 0 ? _ ("No Stalls") : _ ("No Main Loop"));
  adw_status_page_set_description (self->empty, summary);
  gtk_stack_set_visible_child_name (self->stack, stalls->n_stalls > 0 ? "rows" : "empty");
}

static void
show_result (GtkWidget *view, gpointer result)
{
  HlStallList *self = HL_STALL_LIST (view);
  HlStalls *stalls = result;
  GtkListBoxRow *spare;

  g_clear_pointer (&self->stalls, hl_stalls_free);
  self->stalls = stalls;
  for (guint i = 0; i < stalls->n_stalls; i++)
    fill_row (get_row (self, i), &stalls->stalls[i], stalls->analysis);
  while ((spare = gtk_list_box_get_row_at_index (self->rows, stalls->n_stalls)) != NULL)
    gtk_list_box_remove (self->rows, GTK_WIDGET (spare));
  show_summary (self, stalls);
}

static void
on_row_activated (HlStallList *self, GtkListBoxRow *row)
{
  hl_document_show_stall (self->document, &self->stalls->stalls[gtk_list_box_row_get_index (row)]);
}

static void
update_page (AdwViewStackPage *page, HlDocument *document)
{
  adw_view_stack_page_set_visible (page, hl_document_get_snapshot (document)->waits.recorded);
}

void
hl_stall_list_add_to (AdwViewStack *stack, HlDocument *document)
{
  HlStallList *self = g_object_new (hl_stall_list_get_type (), NULL);
  AdwViewStackPage *page = adw_view_stack_add_titled_with_icon (
      stack, GTK_WIDGET (self), "stalls", _ ("Stalls"), "view-stalls-symbolic");

  self->document = document;
  hl_pacer_new (GTK_WIDGET (self), document, &job, make_request, show_result);
  g_signal_connect_object (document, "changed", G_CALLBACK (update_page), page, G_CONNECT_SWAPPED);
  update_page (page, document);
}

static void
hl_stall_list_dispose (GObject *object)
{
  g_clear_pointer (&HL_STALL_LIST (object)->stalls, hl_stalls_free);
  G_OBJECT_CLASS (hl_stall_list_parent_class)->dispose (object);
}

static void
hl_stall_list_class_init (HlStallListClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hl_stall_list_dispose;
  g_type_ensure (HL_TYPE_TAB_STOP);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/hotline/Hotline/stall-list.ui");
  gtk_widget_class_bind_template_child (widget_class, HlStallList, stack);
  gtk_widget_class_bind_template_child (widget_class, HlStallList, empty);
  gtk_widget_class_bind_template_child (widget_class, HlStallList, rows);
  gtk_widget_class_bind_template_child (widget_class, HlStallList, summary);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
hl_stall_list_init (HlStallList *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
