#include "app/notices.h"

#include "base/text.h"

#include <glib/gi18n.h>

typedef enum
{
  FAILURE,
  DAMAGE,
  SPOOL,
  PAUSED,
  FORGOTTEN,
  FALLBACKS,
  COMPARISON,
  N_KINDS
} Kind;

static const struct
{
  gboolean is_warning;
  const char *button, *action;
} kinds[N_KINDS] = {
  [FAILURE] = { TRUE },
  [DAMAGE] = { TRUE },
  [SPOOL] = { TRUE },
  [PAUSED] = { FALSE, N_ ("_Resume"), "win.pause" },
  [FALLBACKS] = { FALSE, N_ ("_Unlock"), "win.unlock" },
  [COMPARISON] = { FALSE, N_ ("Stop Comparing"), "win.stop-comparing" },
};

typedef struct
{
  GtkWidget *box, *label, *button;
} Banner;

struct _HlNotices
{
  GtkBox parent_instance;

  HlDocument *document;
  Banner banners[N_KINDS];
};

G_DEFINE_FINAL_TYPE (HlNotices, hl_notices, GTK_TYPE_BOX)

/* A dismissed banner keeps its text, and so comes back only with news. */
static void
set_text (HlNotices *self, Kind kind, const char *text)
{
  Banner *banner = &self->banners[kind];

  if (g_str_equal (gtk_label_get_text (GTK_LABEL (banner->label)), text ? text : ""))
    return;
  gtk_label_set_text (GTK_LABEL (banner->label), text);
  gtk_widget_set_tooltip_text (banner->label, text);
  gtk_widget_set_visible (banner->box, text && *text);
}

static void
update_capture (HlNotices *self, HlCapture *capture)
{
  g_auto (GStrv) notices = hl_capture_dup_notices (capture);
  g_autofree char *text = g_strjoinv (" ", notices);
  gboolean paused = hl_document_is_running (self->document) && hl_capture_is_paused (capture);

  set_text (self, FALLBACKS, text);
  gtk_widget_set_visible (self->banners[FALLBACKS].button, hl_capture_lacks_kernel (capture));
  set_text (self, PAUSED, paused ? _ ("Recording is paused: no samples are taken.") : NULL);
}

void
hl_notices_update (HlNotices *self)
{
  HlSession *session = hl_document_get_session (self->document);
  const HlSnapshot *snapshot = hl_document_get_snapshot (self->document);
  g_autofree char *spool = hl_session_dup_spool_notice (session);

  set_text (self, DAMAGE, snapshot->info.damage);
  set_text (self, SPOOL, spool);
  if (hl_session_get_capture (session))
    update_capture (self, hl_session_get_capture (session));

  if (snapshot->n_forgotten > 0)
    {
      g_autofree char *count = hl_text_format_count ((double) snapshot->n_forgotten);
      g_autofree char *text = g_strdup_printf (
          ngettext (
              "To stay within its memory budget, Hotline no longer shows the oldest %s sample.",
              "To stay within its memory budget, Hotline no longer shows the oldest %s samples.",
              snapshot->n_forgotten),
          count);

      set_text (self, FORGOTTEN, text);
    }
}

void
hl_notices_set_failure (HlNotices *self, const char *message)
{
  set_text (self, FAILURE, message);
}

void
hl_notices_set_comparison (HlNotices *self, const char *text)
{
  set_text (self, COMPARISON, text);
}

static GtkWidget *
new_dismiss_button (GtkWidget *banner)
{
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "tooltip-text",
                    _ ("Dismiss"), "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Dismiss"), -1);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (gtk_widget_hide), banner);
  return button;
}

static void
add_banner (HlNotices *self, Kind kind)
{
  Banner *banner = &self->banners[kind];
  GtkBox *box = g_object_new (GTK_TYPE_BOX, "spacing", 8, "visible", FALSE, "accessible-role",
                              GTK_ACCESSIBLE_ROLE_ALERT, NULL);

  banner->box = GTK_WIDGET (box);
  banner->label = g_object_new (GTK_TYPE_LABEL, "hexpand", TRUE, "xalign", 0.0f, "wrap", TRUE,
                                "lines", 3, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  gtk_widget_add_css_class (banner->box, "notice");
  if (kinds[kind].is_warning)
    gtk_widget_add_css_class (banner->box, "trouble");
  gtk_box_append (box, gtk_image_new_from_icon_name (kinds[kind].is_warning
                                                         ? "dialog-warning-symbolic"
                                                         : "dialog-information-symbolic"));
  gtk_box_append (box, banner->label);

  if (kinds[kind].action)
    {
      banner->button = gtk_button_new_with_mnemonic (_ (kinds[kind].button));
      gtk_actionable_set_action_name (GTK_ACTIONABLE (banner->button), kinds[kind].action);
      gtk_widget_set_valign (banner->button, GTK_ALIGN_CENTER);
      gtk_box_append (box, banner->button);
    }
  if (kind != PAUSED)
    gtk_box_append (box, new_dismiss_button (banner->box));
  gtk_box_append (GTK_BOX (self), banner->box);
}

static void
hl_notices_finalize (GObject *object)
{
  g_object_unref (HL_NOTICES (object)->document);
  G_OBJECT_CLASS (hl_notices_parent_class)->finalize (object);
}

static void
hl_notices_class_init (HlNoticesClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hl_notices_finalize;
}

static void
hl_notices_init (HlNotices *self)
{
  for (Kind kind = 0; kind < N_KINDS; kind++)
    add_banner (self, kind);
}

HlNotices *
hl_notices_new (HlDocument *document)
{
  HlNotices *self = g_object_new (HL_TYPE_NOTICES, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->document = g_object_ref (document);
  return self;
}
