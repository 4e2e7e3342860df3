#include "app/annotation/labels.h"

#include <glib/gi18n.h>

char *
hl_label_dup_share (const char *name, double percent)
{
  /* Translators: a file or a function, and its share of the profile. */
  return g_strdup_printf (_ ("%s · %.1f%%"), name, percent);
}

void
hl_menu_append_share (GMenu *menu, const char *name, double percent, const char *action,
                      GVariant *target)
{
  g_autofree char *text = hl_label_dup_share (name, percent);
  g_autoptr (GString) label = g_string_new (text);
  g_autoptr (GMenuItem) item = NULL;

  /* A lone underscore would mark a mnemonic. */
  g_string_replace (label, "_", "__", 0);
  item = g_menu_item_new (label->str, NULL);
  g_menu_item_set_action_and_target_value (item, action, target);
  g_menu_append_item (menu, item);
}
