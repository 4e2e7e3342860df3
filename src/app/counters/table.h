/* Counts in a grid. */
#pragma once

#include "query/counts.h"

#include <gtk/gtk.h>

/* Shows the HlCountRows in @grid, reusing its labels. */
void hl_count_table_fill (GtkGrid *grid, GArray *rows);

/* The same as lines of tab-separated text. */
char *hl_count_table_dup_text (GArray *rows);
