#include "app/application-grid.h"

#include <glib/gi18n.h>

#define INFO_KEY "hl-info"

struct _HlApplicationGrid
{
  AdwBin parent_instance;

  GtkFlowBox *grid;
  GtkWidget *placeholder;
};

G_DEFINE_FINAL_TYPE (HlApplicationGrid, hl_application_grid, ADW_TYPE_BIN)

static guint chosen_signal;

static GAppInfo *
get_info (gpointer tile)
{
  return g_object_get_data (G_OBJECT (gtk_flow_box_child_get_child (tile)), INFO_KEY);
}

static void
on_clicked (GtkButton *button, HlApplicationGrid *self)
{
  g_signal_emit (self, chosen_signal, 0,
                 g_app_info_get_id (g_object_get_data (G_OBJECT (button), INFO_KEY)));
}

static void
on_tile_activated (HlApplicationGrid *self, GtkFlowBoxChild *tile)
{
  g_signal_emit (self, chosen_signal, 0, g_app_info_get_id (get_info (tile)));
}

static GtkWidget *
new_icon (GAppInfo *info)
{
  GtkIconTheme *theme = gtk_icon_theme_get_for_display (gdk_display_get_default ());
  GIcon *icon = g_app_info_get_icon (info);
  GtkWidget *image = icon && gtk_icon_theme_has_gicon (theme, icon)
                         ? gtk_image_new_from_gicon (icon)
                         : gtk_image_new_from_icon_name ("application-x-executable");

  gtk_image_set_pixel_size (GTK_IMAGE (image), 64);
  gtk_widget_add_css_class (image, "icon-dropshadow");
  return image;
}

/* The tile takes the focus, so that arrow keys move in the grid and Tab leaves it. */
static void
add_tile (HlApplicationGrid *self, GAppInfo *info)
{
  const char *name = g_app_info_get_display_name (info);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 8);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", box, "has-frame", FALSE, "can-focus",
                                    FALSE, "tooltip-text", g_app_info_get_description (info), NULL);
  GtkWidget *tile = g_object_new (GTK_TYPE_FLOW_BOX_CHILD, "child", button, NULL);

  gtk_box_append (GTK_BOX (box), new_icon (info));
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", name, "wrap", TRUE, "lines", 2,
                                "ellipsize", PANGO_ELLIPSIZE_END, "justify", GTK_JUSTIFY_CENTER,
                                "width-chars", 11, "max-width-chars", 11, NULL));
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (tile), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_object_set_data_full (G_OBJECT (button), INFO_KEY, g_object_ref (info), g_object_unref);
  g_signal_connect (button, "clicked", G_CALLBACK (on_clicked), self);
  gtk_flow_box_append (self->grid, tile);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return g_utf8_collate (g_app_info_get_display_name (G_APP_INFO (a)),
                         g_app_info_get_display_name (G_APP_INFO (b)));
}

void
hl_application_grid_set_search (HlApplicationGrid *self, const char *text)
{
  GtkFlowBoxChild *tile;
  gboolean any = FALSE;

  for (int i = 0; (tile = gtk_flow_box_get_child_at_index (self->grid, i)); i++)
    {
      GAppInfo *info = get_info (tile);
      g_autofree char *words = g_strjoin (" ", g_app_info_get_display_name (info),
                                          g_app_info_get_executable (info), NULL);
      g_autofree char *valid = g_utf8_make_valid (words, -1);
      gboolean matches = g_str_match_string (text, valid, TRUE);

      gtk_widget_set_visible (GTK_WIDGET (tile), matches);
      any |= matches;
    }
  gtk_widget_set_visible (self->placeholder, !any);
}

gboolean
hl_application_grid_choose_first (HlApplicationGrid *self)
{
  GtkFlowBoxChild *tile;

  for (int i = 0; (tile = gtk_flow_box_get_child_at_index (self->grid, i)); i++)
    if (gtk_widget_get_visible (GTK_WIDGET (tile)))
      {
        on_tile_activated (self, tile);
        return TRUE;
      }
  return FALSE;
}

static void
hl_application_grid_class_init (HlApplicationGridClass *class)
{
  chosen_signal = g_signal_new ("chosen", G_TYPE_FROM_CLASS (class), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
hl_application_grid_init (HlApplicationGrid *self)
{
  g_autolist (GAppInfo) infos = g_list_sort (g_app_info_get_all (), compare_names);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  self->grid =
      g_object_new (GTK_TYPE_FLOW_BOX, "homogeneous", TRUE, "selection-mode", GTK_SELECTION_NONE,
                    "max-children-per-line", 12, "halign", GTK_ALIGN_FILL, NULL);
  self->placeholder =
      g_object_new (GTK_TYPE_LABEL, "label", _ ("No applications found"), "margin-top", 24, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->grid), "applications");
  gtk_widget_add_css_class (self->placeholder, "dim-label");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->grid), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Applications"), -1);
  g_signal_connect_swapped (self->grid, "child-activated", G_CALLBACK (on_tile_activated), self);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->grid));
  gtk_box_append (GTK_BOX (box), self->placeholder);
  adw_bin_set_child (ADW_BIN (self), box);

  for (GList *link = infos; link; link = link->next)
    if (g_app_info_should_show (link->data))
      add_tile (self, link->data);
  hl_application_grid_set_search (self, "");
}
