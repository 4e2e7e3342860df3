#include "app/process-list.h"

#include "app/tab-stop.h"
#include "capture/processes.h"

#include <glib/gi18n.h>
#include <unistd.h>

#define MAX_ROWS 20
#define SECOND_LISTING_MS 400
#define LISTING_INTERVAL_MS 2000

typedef struct
{
  const HlProcess *process;
  double load_percent;
} Entry;

typedef struct
{
  AdwActionRow *widget;
  GtkLabel *load;
  GPid pid;
} Row;

struct _HlProcessList
{
  AdwBin parent_instance;

  GtkListBox *list;
  Row rows[MAX_ROWS];
  char *search;

  GPtrArray *processes;
  GArray *entries; /* in the order shown */
  gint64 listed_us;
  guint listing_source;
  gboolean is_listing;
};

G_DEFINE_FINAL_TYPE (HlProcessList, hl_process_list, ADW_TYPE_BIN)

static guint chosen_signal;

static gboolean start_listing (gpointer data);

static void
fill_row (Row *row, const Entry *entry, const char *description)
{
  g_autofree char *title = g_markup_escape_text (entry->process->name, -1);
  g_autofree char *subtitle = g_markup_escape_text (description, -1);
  /* Translators: a process's share of one CPU. */
  g_autofree char *load = g_strdup_printf (_ ("%.0f%% CPU"), entry->load_percent);

  row->pid = entry->process->pid;
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row->widget), title);
  adw_action_row_set_subtitle (row->widget, subtitle);
  gtk_label_set_text (row->load, entry->load_percent >= 0.5 ? load : "");
}

static void
fill_rows (HlProcessList *self)
{
  guint n_rows = 0;

  for (guint i = 0; i < self->entries->len && n_rows < MAX_ROWS; i++)
    {
      const Entry *entry = &g_array_index (self->entries, Entry, i);
      g_autofree char *description =
          g_strdup_printf ("%d · %.200s", entry->process->pid, entry->process->command_line);
      g_autofree char *valid = g_utf8_make_valid (description, -1);
      g_autofree char *words = g_strjoin (" ", entry->process->name, valid, NULL);

      if (!self->search || g_str_match_string (self->search, words, TRUE))
        fill_row (&self->rows[n_rows++], entry, valid);
    }
  for (guint i = 0; i < MAX_ROWS; i++)
    gtk_widget_set_visible (GTK_WIDGET (self->rows[i].widget), i < n_rows);
}

/* The user's own come first, as those need no password. */
static int
compare_entries (gconstpointer a, gconstpointer b, gpointer own_uid)
{
  const Entry *first = a, *second = b;
  int by_owner = (second->process->uid == GPOINTER_TO_UINT (own_uid))
                 - (first->process->uid == GPOINTER_TO_UINT (own_uid));

  return by_owner ? by_owner : (int) second->load_percent - (int) first->load_percent;
}

static void
take_listing (HlProcessList *self, GPtrArray *processes)
{
  g_autoptr (GHashTable) earlier = g_hash_table_new (NULL, NULL);
  gint64 now_us = g_get_monotonic_time ();

  for (guint i = 0; self->processes && i < self->processes->len; i++)
    {
      HlProcess *process = g_ptr_array_index (self->processes, i);

      g_hash_table_insert (earlier, GINT_TO_POINTER (process->pid), process);
    }

  g_array_set_size (self->entries, 0);
  for (guint i = 0; i < processes->len; i++)
    {
      Entry entry = { g_ptr_array_index (processes, i) };
      const HlProcess *before = g_hash_table_lookup (earlier, GINT_TO_POINTER (entry.process->pid));

      if (before && before->cpu_time_ns <= entry.process->cpu_time_ns)
        entry.load_percent = (double) (entry.process->cpu_time_ns - before->cpu_time_ns) / 10
                             / (double) (now_us - self->listed_us);
      g_array_append_val (self->entries, entry);
    }
  g_array_sort_with_data (self->entries, compare_entries, GUINT_TO_POINTER (getuid ()));

  g_clear_pointer (&self->processes, g_ptr_array_unref);
  self->processes = g_ptr_array_ref (processes);
  self->listed_us = now_us;
}

static void
on_listed (GObject *source, GAsyncResult *result, gpointer data)
{
  HlProcessList *self = HL_PROCESS_LIST (source);
  g_autoptr (GPtrArray) processes = g_task_propagate_pointer (G_TASK (result), NULL);
  gboolean is_first = self->processes == NULL;
  gboolean in_use = gtk_widget_get_state_flags (GTK_WIDGET (self))
                    & (GTK_STATE_FLAG_PRELIGHT | GTK_STATE_FLAG_FOCUS_WITHIN);

  self->is_listing = FALSE;
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  /* Rows stay put under the pointer and the focus. */
  take_listing (self, processes);
  if (is_first || !in_use)
    fill_rows (self);
  self->listing_source =
      g_timeout_add (is_first ? SECOND_LISTING_MS : LISTING_INTERVAL_MS, start_listing, self);
}

static void
list_in_thread (GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  g_task_return_pointer (task, hl_processes_list (), (GDestroyNotify) g_ptr_array_unref);
}

static gboolean
start_listing (gpointer data)
{
  HlProcessList *self = data;
  g_autoptr (GTask) task = g_task_new (self, NULL, on_listed, NULL);

  self->listing_source = 0;
  self->is_listing = TRUE;
  g_task_run_in_thread (task, list_in_thread);
  return G_SOURCE_REMOVE;
}

static void
on_map (HlProcessList *self)
{
  if (!self->is_listing)
    start_listing (self);
}

static void
on_unmap (HlProcessList *self)
{
  g_clear_handle_id (&self->listing_source, g_source_remove);
  g_array_set_size (self->entries, 0);
  g_clear_pointer (&self->processes, g_ptr_array_unref);
}

static void
on_row_activated (HlProcessList *self, GtkListBoxRow *row)
{
  g_signal_emit (self, chosen_signal, 0, self->rows[gtk_list_box_row_get_index (row)].pid);
}

void
hl_process_list_set_search (HlProcessList *self, const char *text)
{
  g_free (self->search);
  self->search = *text ? g_strdup (text) : NULL;
  fill_rows (self);
}

void
hl_process_list_choose_first (HlProcessList *self)
{
  if (gtk_widget_get_visible (GTK_WIDGET (self->rows[0].widget)))
    on_row_activated (self, GTK_LIST_BOX_ROW (self->rows[0].widget));
}

static void
hl_process_list_finalize (GObject *object)
{
  HlProcessList *self = HL_PROCESS_LIST (object);

  g_array_unref (self->entries);
  g_free (self->search);
  G_OBJECT_CLASS (hl_process_list_parent_class)->finalize (object);
}

static void
hl_process_list_class_init (HlProcessListClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hl_process_list_finalize;
  chosen_signal = g_signal_new ("chosen", G_TYPE_FROM_CLASS (class), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 1, G_TYPE_INT);
}

static void
add_row (HlProcessList *self, Row *row)
{
  row->widget = g_object_new (ADW_TYPE_ACTION_ROW, "title-lines", 1, "subtitle-lines", 1,
                              "activatable", TRUE, "visible", FALSE, NULL);
  row->load = GTK_LABEL (gtk_label_new (NULL));
  gtk_widget_add_css_class (GTK_WIDGET (row->load), "numeric");
  gtk_widget_add_css_class (GTK_WIDGET (row->load), "dim-label");
  adw_action_row_add_suffix (row->widget, GTK_WIDGET (row->load));
  gtk_list_box_append (self->list, GTK_WIDGET (row->widget));
}

static void
hl_process_list_init (HlProcessList *self)
{
  GtkWidget *placeholder = g_object_new (GTK_TYPE_LABEL, "label", _ ("No processes found"),
                                         "margin-top", 18, "margin-bottom", 18, NULL);

  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "boxed-list");
  gtk_widget_add_css_class (placeholder, "dim-label");
  gtk_list_box_set_placeholder (self->list, placeholder);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Running Processes"), -1);
  for (guint i = 0; i < MAX_ROWS; i++)
    add_row (self, &self->rows[i]);
  adw_bin_set_child (ADW_BIN (self), g_object_new (HL_TYPE_TAB_STOP, "child", self->list, NULL));

  g_signal_connect_swapped (self->list, "row-activated", G_CALLBACK (on_row_activated), self);
  g_signal_connect (self, "map", G_CALLBACK (on_map), NULL);
  g_signal_connect (self, "unmap", G_CALLBACK (on_unmap), NULL);
}
