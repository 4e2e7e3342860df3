#include "app/views/menus.h"

#include <glib/gi18n.h>

#define MAX_LABEL_CHARS 60

void
hl_menu_append_filter (GMenu *menu, const char *label, HlViewFilterKind kind, const char *value,
                       gboolean exclude)
{
  g_autoptr (GString) text = g_string_new (label);

  if (g_utf8_strlen (label, -1) > MAX_LABEL_CHARS)
    g_string_append (
        g_string_truncate (text, g_utf8_offset_to_pointer (label, MAX_LABEL_CHARS) - label), "…");
  g_string_replace (text, "_", "__", 0); /* or it would mark a mnemonic */

  g_autoptr (GMenuItem) item = g_menu_item_new (text->str, NULL);
  g_menu_item_set_action_and_target (item, "view.add-filter", "(usb)", kind, value, exclude);
  g_menu_append_item (menu, item);
}

static gboolean
unparent (gpointer popover)
{
  gtk_widget_unparent (popover);
  return G_SOURCE_REMOVE;
}

/* A menu closes before it activates its item, which needs the parent to find the action. */
static void
unparent_later (GtkWidget *popover)
{
  g_idle_add_full (G_PRIORITY_DEFAULT, unparent, g_object_ref (popover), g_object_unref);
}

void
hl_menu_pop_up (GtkWidget *parent, GtkWidget *origin, double x, double y, GMenu *menu)
{
  graphene_point_t point;

  if (!gtk_widget_compute_point (origin, parent, &GRAPHENE_POINT_INIT ((float) x, (float) y),
                                 &point))
    return;

  GtkWidget *popover = gtk_popover_menu_new_from_model (G_MENU_MODEL (menu));

  gtk_widget_set_parent (popover, parent);
  gtk_widget_set_halign (popover, GTK_ALIGN_START);
  gtk_popover_set_has_arrow (GTK_POPOVER (popover), FALSE);
  gtk_popover_set_pointing_to (GTK_POPOVER (popover),
                               &(GdkRectangle){ (int) point.x, (int) point.y, 1, 1 });
  g_signal_connect (popover, "closed", G_CALLBACK (unparent_later), NULL);
  gtk_popover_popup (GTK_POPOVER (popover));
}

typedef struct
{
  GMenu *keep, *hide;
} Sections;

char *
hl_menu_dup_filter_value (const HlPlace *place, HlViewFilterKind kind)
{
  if (kind == HL_VIEW_FILTER_PID || kind == HL_VIEW_FILTER_TID)
    return g_strdup_printf ("%d", kind == HL_VIEW_FILTER_PID ? place->pid : place->tid);
  if (kind == HL_VIEW_FILTER_SYMBOL)
    return g_strdup (hl_function_get_name (place->function, HL_NAME_PLAIN));
  if (kind == HL_VIEW_FILTER_DSO)
    return g_strdup (place->dso != NULL ? place->dso
                                        : hl_binary_get_name (place->function->binary));
  return g_strdup (place->comm);
}

static void
offer (Sections sections, const HlPlace *place, HlViewFilterKind kind, const char *keep_label,
       const char *hide_label)
{
  g_autofree char *value = hl_menu_dup_filter_value (place, kind);

  hl_menu_append_filter (sections.keep, keep_label, kind, value, FALSE);
  hl_menu_append_filter (sections.hide, hide_label, kind, value, TRUE);
}

static void
offer_place (Sections sections, const HlPlace *place)
{
  gboolean is_code = place->function != NULL && place->function->binary != NULL;

  if (is_code)
    offer (sections, place, HL_VIEW_FILTER_SYMBOL, _ ("Only This Function"),
           _ ("Hide This Function"));
  if (is_code || (place->function == NULL && place->keys & HL_KEY_DSO))
    offer (sections, place, HL_VIEW_FILTER_DSO, _ ("Only This Module"), _ ("Hide This Module"));

  if (place->keys & HL_KEY_TID)
    offer (sections, place, HL_VIEW_FILTER_TID, _ ("Only This Thread"), _ ("Hide This Thread"));
  else if (is_code)
    g_menu_append (sections.keep, _ ("Only Its Busiest Thread"), "view.zoom-thread");
  if (place->keys & HL_KEY_PID)
    offer (sections, place, HL_VIEW_FILTER_PID, _ ("Only This Process"), _ ("Hide This Process"));
  if (place->comm != NULL)
    offer (sections, place, HL_VIEW_FILTER_COMM, _ ("Only This Command"), _ ("Hide This Command"));
}

void
hl_menu_pop_up_for_place (GtkWidget *parent, GtkWidget *origin, double x, double y,
                          const HlPlace *place, GMenu *more)
{
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) keep = g_menu_new ();
  g_autoptr (GMenu) hide = g_menu_new ();

  if (place != NULL)
    offer_place ((Sections){ keep, hide }, place);
  g_menu_append_section (menu, NULL, G_MENU_MODEL (keep));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (hide));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (more));
  hl_menu_pop_up (parent, origin, x, y, menu);
}
