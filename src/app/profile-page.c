#include "app/profile-page.h"

#include "app/annotation/pane.h"
#include "app/event-switcher.h"
#include "app/footer.h"
#include "app/heading.h"
#include "app/info-page.h"
#include "app/notices.h"
#include "app/settings.h"
#include "app/views/views.h"

#include <glib/gi18n.h>

#define MAX_FILE_NAME_CHARACTERS 40
#define MIN_WIDTH_FOR_WIDE_SWITCHER 1300
#define VIEWS_SHARE_OF_WIDTH 0.54

struct _HlProfilePage
{
  GtkBox parent_instance;

  GtkBox *header_start, *profile_box;
  GtkWidget *stop_button, *freeze_button, *again_button, *save_button;
  GtkToggleButton *info_toggle;
  AdwViewSwitcher *switcher;
  AdwBin *notices_bin, *info_bin, *footer_bin;
  GtkPaned *output_paned, *paned;
  GtkWidget *loading_bar;
  GtkProgressBar *progress;

  HlDocument *document;
  char *title;
  AdwWindowTitle *heading;
  HlNotices *notices;
  HlOutputPane *output;
  GtkWidget *views, *annotation;
};

G_DEFINE_FINAL_TYPE (HlProfilePage, hl_profile_page, GTK_TYPE_BOX)

void
hl_profile_page_update (HlProfilePage *self)
{
  HlSession *session = hl_document_get_session (self->document);
  gboolean running = hl_document_is_running (self->document);
  gboolean live = hl_session_is_live (session);

  gtk_widget_set_visible (self->stop_button, running && live);
  gtk_widget_set_visible (self->freeze_button, running && live);
  /* With the Stalls page, labels beside their icons would not fit a small screen. */
  adw_view_switcher_set_policy (self->switcher,
                                hl_document_get_snapshot (self->document)->waits.recorded
                                    ? ADW_VIEW_SWITCHER_POLICY_NARROW
                                    : ADW_VIEW_SWITCHER_POLICY_WIDE);
  gtk_widget_set_visible (self->again_button, !running && hl_session_get_capture (session));
  gtk_widget_set_visible (self->save_button, !running && (live || hl_session_is_unsaved (session)));
  gtk_widget_set_visible (self->loading_bar, running && !live);

  hl_notices_update (self->notices);
  if (self->output)
    hl_output_pane_update (self->output, hl_session_get_capture (session));
}

static void
on_finished (HlProfilePage *self, const GError *error)
{
  HlCapture *capture = hl_session_get_capture (hl_document_get_session (self->document));
  int wait_status = 0;

  if (error)
    hl_notices_set_failure (self->notices, error->message);

  /* The reason is usually in what it printed. */
  if (self->output && hl_capture_get_wait_status (capture, &wait_status) && wait_status != 0)
    gtk_widget_set_visible (GTK_WIDGET (self->output), TRUE);
}

static void
on_info_toggled (HlProfilePage *self)
{
  gboolean shows_info = gtk_toggle_button_get_active (self->info_toggle);

  if (shows_info && !adw_bin_get_child (self->info_bin))
    adw_bin_set_child (self->info_bin, hl_info_page_new (self->document));
  gtk_widget_set_visible (GTK_WIDGET (self->info_bin), shows_info);
  gtk_widget_set_visible (GTK_WIDGET (self->output_paned), !shows_info);
}

static void
leave_info (HlProfilePage *self)
{
  gtk_toggle_button_set_active (self->info_toggle, FALSE);
}

static void
on_cancel_clicked (HlProfilePage *self)
{
  hl_document_cancel (self->document);
}

static void
fit_switcher (AdwViewSwitcher *switcher, int width)
{
  adw_view_switcher_set_policy (switcher, width < MIN_WIDTH_FOR_WIDE_SWITCHER
                                              ? ADW_VIEW_SWITCHER_POLICY_NARROW
                                              : ADW_VIEW_SWITCHER_POLICY_WIDE);
}

static void
on_realize (HlProfilePage *self)
{
  GdkSurface *surface = gtk_native_get_surface (gtk_widget_get_native (GTK_WIDGET (self)));

  g_signal_connect_object (surface, "layout", G_CALLBACK (fit_switcher), self->switcher,
                           G_CONNECT_SWAPPED);
  fit_switcher (self->switcher, gdk_surface_get_width (surface));
}

/* Left alone, the divider would follow the panes' contents at every refresh. */
static void
place_divider (GtkPaned *paned)
{
  int width = gtk_widget_get_width (GTK_WIDGET (paned));

  if (width == 0)
    return;
  g_signal_handlers_disconnect_by_func (paned, place_divider, NULL);
  gtk_paned_set_position (paned, (int) (width * VIEWS_SHARE_OF_WIDTH));
}

static void
add_views (HlProfilePage *self)
{
  GtkWidget *timeline;

  self->views = hl_views_new (self->document);
  self->annotation = hl_annotation_pane_new (self->document);
  gtk_paned_set_start_child (self->paned, self->views);
  gtk_paned_set_end_child (self->paned, self->annotation);
  g_signal_connect (self->paned, "notify::max-position", G_CALLBACK (place_divider), NULL);

  adw_view_switcher_set_stack (self->switcher, ADW_VIEW_STACK (self->views));
  g_signal_connect_object (self->views, "notify::visible-child", G_CALLBACK (leave_info), self,
                           G_CONNECT_SWAPPED);

  /* Last, because jobs run in the order in which their widgets were made. */
  timeline = hl_timeline_new (self->document);
  gtk_box_prepend (self->profile_box, hl_switch_bar_new (self->document));
  gtk_box_prepend (self->profile_box, timeline);
  g_settings_bind (hl_settings_get (), "show-timeline", timeline, "visible", G_SETTINGS_BIND_GET);
}

static void
add_surroundings (HlProfilePage *self)
{
  self->heading = hl_heading_new (self->document, self->title);
  gtk_box_append (self->header_start, GTK_WIDGET (self->heading));
  gtk_box_append (self->header_start, hl_event_switcher_new (self->document));

  self->notices = hl_notices_new (self->document);
  adw_bin_set_child (self->notices_bin, GTK_WIDGET (self->notices));
  adw_bin_set_child (self->footer_bin,
                     hl_footer_new (self->document, self->annotation, self->output));
  if (self->output)
    gtk_paned_set_end_child (self->output_paned, GTK_WIDGET (self->output));
}

HlProfilePage *
hl_profile_page_new (HlDocument *document, const char *title, HlOutputPane *output)
{
  HlProfilePage *self = g_object_new (HL_TYPE_PROFILE_PAGE, NULL);

  self->document = g_object_ref (document);
  self->title = g_strdup (title);
  self->output = output;
  g_settings_bind (hl_settings_get (), "interval", self->document, "interval",
                   G_SETTINGS_BIND_DEFAULT | G_SETTINGS_BIND_NO_SENSITIVITY);
  g_object_bind_property (self->document, "progress", self->progress, "fraction", 0);

  add_views (self);
  add_surroundings (self);

  g_signal_connect_object (self->document, "changed", G_CALLBACK (hl_profile_page_update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "notify::running", G_CALLBACK (hl_profile_page_update),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "finished", G_CALLBACK (on_finished), self,
                           G_CONNECT_SWAPPED);
  hl_profile_page_update (self);
  return self;
}

HlDocument *
hl_profile_page_get_document (HlProfilePage *self)
{
  return self->document;
}

AdwWindowTitle *
hl_profile_page_get_heading (HlProfilePage *self)
{
  return self->heading;
}

GtkToggleButton *
hl_profile_page_get_info_toggle (HlProfilePage *self)
{
  return self->info_toggle;
}

HlOutputPane *
hl_profile_page_get_output (HlProfilePage *self)
{
  return self->output;
}

char *
hl_profile_page_dup_file_name (HlProfilePage *self, const char *suffix)
{
  g_autoptr (GRegex) unwanted = g_regex_new ("(\\.perf)?\\.data$", 0, 0, NULL);
  g_autofree char *stem = g_regex_replace_literal (unwanted, self->title, -1, 0, "", 0, NULL);
  g_autofree char *shortened =
      g_utf8_substring (stem, 0, MIN (g_utf8_strlen (stem, -1), MAX_FILE_NAME_CHARACTERS));

  return g_strconcat (g_strdelimit (shortened, "/", '-'), suffix, NULL);
}

void
hl_profile_page_compare (HlProfilePage *self, HlSnapshot *baseline, const char *notice)
{
  HlQuery query = *hl_document_get_query (self->document);

  hl_notices_set_comparison (self->notices, notice);
  hl_document_set_baseline (self->document, baseline);

  /* One interval against a whole run would say nothing. */
  if (baseline && query.history != HL_HISTORY_ALL)
    {
      query.history = HL_HISTORY_ALL;
      hl_document_set_query (self->document, &query);
    }
}

void
hl_profile_page_focus_annotation (HlProfilePage *self)
{
  leave_info (self);
  gtk_widget_grab_focus (self->annotation);
}

static gboolean
hl_profile_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_child_focus (HL_PROFILE_PAGE (widget)->views, GTK_DIR_TAB_FORWARD);
}

static void
hl_profile_page_finalize (GObject *object)
{
  HlProfilePage *self = HL_PROFILE_PAGE (object);

  /* Whoever else still holds the document must not keep its capture going. */
  hl_document_cancel (self->document);
  g_object_unref (self->document);
  g_free (self->title);
  G_OBJECT_CLASS (hl_profile_page_parent_class)->finalize (object);
}

static void
hl_profile_page_class_init (HlProfilePageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hl_profile_page_finalize;
  widget_class->grab_focus = hl_profile_page_grab_focus;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotline/Hotline/profile-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, header_start);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, profile_box);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, stop_button);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, freeze_button);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, again_button);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, save_button);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, info_toggle);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, switcher);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, notices_bin);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, info_bin);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, footer_bin);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, output_paned);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, paned);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, loading_bar);
  gtk_widget_class_bind_template_child (widget_class, HlProfilePage, progress);
  gtk_widget_class_bind_template_callback (widget_class, on_realize);
  gtk_widget_class_bind_template_callback (widget_class, on_info_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_cancel_clicked);
}

static void
hl_profile_page_init (HlProfilePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
