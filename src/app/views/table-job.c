#include "app/views/table-job.h"

#include "app/views/pacer.h"
#include "source/source.h"

HlSheet *
hl_sheet_dup (const HlSheet *sheet)
{
  HlSheet *copy = g_memdup2 (sheet, sizeof *sheet);

  copy->spec.search = g_strdup (sheet->spec.search);
  copy->spec.expanded = g_array_copy (sheet->spec.expanded);
  copy->spec.collapsed = g_array_copy (sheet->spec.collapsed);
  if (sheet->table != NULL)
    hl_table_ref (sheet->table);
  if (sheet->sources != NULL)
    g_ptr_array_ref (sheet->sources);
  return copy;
}

void
hl_sheet_clear (HlSheet *sheet)
{
  g_free ((char *) sheet->spec.search);
  g_array_unref (sheet->spec.expanded);
  g_array_unref (sheet->spec.collapsed);
  g_clear_pointer (&sheet->table, hl_table_unref);
  g_clear_pointer (&sheet->sources, g_ptr_array_unref);
}

void
hl_sheet_free (HlSheet *sheet)
{
  hl_sheet_clear (sheet);
  g_free (sheet);
}

static GPtrArray *
read_sources (const HlTable *table)
{
  GPtrArray *sources = g_ptr_array_new_full (table->n_rows, g_free);

  for (guint i = 0; i < table->n_rows; i++)
    {
      const HlPlace *place = table->rows[i].place;
      char *text = place->file != NULL
                       ? hl_source_dup_line (place->function->binary, place->file, place->line)
                       : NULL;

      g_ptr_array_add (sources, text != NULL ? g_strdelimit (g_strstrip (text), "\t", ' ') : NULL);
    }
  return sources;
}

static gpointer
compute_table (HlAnalysis *analysis, gpointer request)
{
  HlSheet *sheet = hl_sheet_dup (request);
  gboolean needs_function =
      sheet->spec.kind == HL_TABLE_CALLERS || sheet->spec.kind == HL_TABLE_CALLEES;

  if (needs_function && sheet->spec.function == NULL)
    return sheet;
  sheet->table = hl_table_new (analysis, &sheet->spec);
  if (sheet->spec.keys & HL_KEY_SRCLINE)
    sheet->sources = read_sources (sheet->table);
  return sheet;
}

const HlJob hl_table_job = { compute_table, hl_pacer_deliver, (GDestroyNotify) hl_sheet_free,
                             (GDestroyNotify) hl_sheet_free };

static gpointer
format_rows (HlAnalysis *analysis, gpointer sheet)
{
  return hl_sheet_dup_text (sheet, 0, hl_sheet_get_n_rows (sheet));
}

static void
put_on_clipboard (GObject *widget, gpointer text)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (widget)), text);
  g_free (text);
}

const HlJob hl_copy_rows_job = { format_rows, put_on_clipboard, (GDestroyNotify) hl_sheet_free,
                                 g_free };
