#include "app/views/filter-offers.h"

#include "app/views/menus.h"
#include "app/views/wording.h"
#include "query/table.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_OFFERS_OF_A_KIND 2

static const struct
{
  HlViewFilterKind kind;
  HlKeys keys;
  const char *title;
} kinds[] = {
  { HL_VIEW_FILTER_DSO, HL_KEY_DSO, N_ ("Module") },
  { HL_VIEW_FILTER_SYMBOL, HL_KEY_DSO | HL_KEY_SYMBOL, N_ ("Function") },
  { HL_VIEW_FILTER_COMM, HL_KEY_COMM, N_ ("Command") },
  { HL_VIEW_FILTER_PID, HL_KEY_PID, N_ ("Process") },
  { HL_VIEW_FILTER_TID, HL_KEY_TID, N_ ("Thread") },
};

static void
offer_kind (GMenu *keep, GMenu *hide, HlAnalysis *analysis, guint index, const char *search)
{
  g_autoptr (HlTable) table = hl_table_new (analysis, &(HlTableSpec){ .keys = kinds[index].keys });
  guint n_offers = 0;

  for (guint i = 0; i < table->n_rows && n_offers < MAX_OFFERS_OF_A_KIND; i++)
    {
      const HlRow *row = &table->rows[i];
      g_autofree char *name = hl_wording_dup_place (row->place, HL_NAME_PLAIN);

      /* Filters test the sampled instruction, so a mere caller would leave nothing. */
      if (row->costs[HL_SIDE_CURRENT].self.samples <= 0 || strcasestr (name, search) == NULL)
        continue;

      g_autofree char *value = hl_menu_dup_filter_value (row->place, kinds[index].kind);
      g_autofree char *label = g_strdup_printf (_ ("%s: %s"), _ (kinds[index].title), name);
      hl_menu_append_filter (keep, label, kinds[index].kind, value, FALSE);
      hl_menu_append_filter (hide, label, kinds[index].kind, value, TRUE);
      n_offers++;
    }
}

GMenu *
hl_filter_offers_new (HlAnalysis *analysis, const char *search)
{
  g_autoptr (HlAnalysis) everything = hl_analysis_new (
      analysis->analyzer, analysis->sides[HL_SIDE_CURRENT].snapshot, NULL,
      &(HlQuery){ .event = analysis->query.event, .my_code = analysis->query.my_code });
  g_autoptr (GMenu) keep = g_menu_new ();
  g_autoptr (GMenu) hide = g_menu_new ();
  g_autoptr (GMenu) hiding = g_menu_new ();
  GMenu *menu = g_menu_new ();

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    offer_kind (keep, hide, everything, i, search);

  if (g_menu_model_get_n_items (G_MENU_MODEL (keep)) > 0)
    {
      g_menu_append_section (menu, _ ("Show Only"), G_MENU_MODEL (keep));
      g_menu_append_submenu (hiding, _ ("_Hide"), G_MENU_MODEL (hide));
    }
  g_menu_append (hiding, _ ("Hide _Kernel"), "view.hide-kernel");
  g_menu_append (hiding, _ ("Hide _User Space"), "view.hide-user");
  g_menu_append_section (menu, NULL, G_MENU_MODEL (hiding));
  return menu;
}
