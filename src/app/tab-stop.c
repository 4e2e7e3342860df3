#include "app/tab-stop.h"

struct _HlTabStop
{
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (HlTabStop, hl_tab_stop, ADW_TYPE_BIN)

static gboolean
hl_tab_stop_focus (GtkWidget *widget, GtkDirectionType direction)
{
  GtkWidget *list = adw_bin_get_child (ADW_BIN (widget));

  if (direction != GTK_DIR_TAB_FORWARD && direction != GTK_DIR_TAB_BACKWARD)
    return gtk_widget_child_focus (list, direction);
  return gtk_widget_get_focus_child (widget) == NULL
         && gtk_widget_child_focus (list, GTK_DIR_TAB_FORWARD);
}

static void
hl_tab_stop_class_init (HlTabStopClass *class)
{
  GTK_WIDGET_CLASS (class)->focus = hl_tab_stop_focus;
}

static void
hl_tab_stop_init (HlTabStop *self)
{
}
