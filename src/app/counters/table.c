#include "app/counters/table.h"

#include <glib/gi18n.h>

enum
{
  COLUMN_NAME,
  COLUMN_VALUE,
  COLUMN_RATE,
};

static GtkWidget *
set_cell (GtkGrid *grid, int column, int row, const char *text)
{
  GtkWidget *label = gtk_grid_get_child_at (grid, column, row);

  if (label == NULL)
    {
      label = g_object_new (GTK_TYPE_LABEL, "xalign", column == COLUMN_VALUE ? 1.0 : 0.0, "yalign",
                            0.0, "hexpand", column != COLUMN_VALUE, "wrap", column != COLUMN_VALUE,
                            "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
      gtk_widget_add_css_class (label, "numeric");
      gtk_grid_attach (grid, label, column, row, 1, 1);
    }
  gtk_label_set_text (GTK_LABEL (label), text);
  return label;
}

void
hl_count_table_fill (GtkGrid *grid, GArray *rows)
{
  const char *titles[] = { _ ("Event"), _ ("Count"), _ ("Rate") };

  for (guint column = 0; column < G_N_ELEMENTS (titles); column++)
    gtk_widget_set_css_classes (set_cell (grid, column, 0, titles[column]),
                                (const char *[]){ "caption-heading", "dim-label", NULL });
  for (guint i = 0; i < rows->len; i++)
    {
      const HlCountRow *row = &g_array_index (rows, HlCountRow, i);
      g_autofree char *rate = g_strjoin ("\n", row->rate, row->note[0] ? row->note : NULL, NULL);

      set_cell (grid, COLUMN_NAME, i + 1, row->name);
      gtk_widget_set_css_classes (
          set_cell (grid, COLUMN_VALUE, i + 1, row->value),
          (const char *[]){ "numeric", row->rate[0] ? "heading" : "dim-label", NULL });
      set_cell (grid, COLUMN_RATE, i + 1, rate);
    }
}

char *
hl_count_table_dup_text (GArray *rows)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++)
    {
      const HlCountRow *row = &g_array_index (rows, HlCountRow, i);

      g_string_append_printf (text, "%s\t%s\t%s\t%s\n", row->name, row->value, row->rate,
                              row->note);
    }
  return g_string_free (text, FALSE);
}
