#include "query/table.h"

#include "base/id-map.h"
#include "query/analyzer.h"
#include "query/calls.h"
#include "query/row-order.h"

#include <string.h>

#define FUNCTION_KEYS (HL_KEY_DSO | HL_KEY_SYMBOL)

/* The rows of a flat table at one depth of its grouping. */
typedef struct
{
  HlTree *tree;
  HlKeys keys;
  HlColumn rows;   /* HlRow, whose id is still its place's */
  guint32 *firsts; /* by the place of a group: the number (index plus one) of its first row */
  guint32 *nexts;  /* by row: the number of the next in its group */
} Level;

typedef struct
{
  HlAnalysis *analysis;
  const HlTableSpec *spec;
  HlIdMap expanded, collapsed;
  Level levels[HL_MAX_GROUP_LEVELS + 1];
  guint n_levels;
  HlColumn rows;
} Builder;

static void
fill_set (HlIdMap *set, GArray *ids)
{
  for (guint i = 0; ids != NULL && i < ids->len; i++)
    hl_id_map_intern (set, g_array_index (ids, guint64, i), 1);
}

static gboolean
is_full (const Builder *builder)
{
  return builder->spec->max_rows != 0 && builder->rows.length >= builder->spec->max_rows;
}

static gboolean
reaches_limit (const Builder *builder, const HlRow *row)
{
  for (HlSide side = 0; side < hl_analysis_count_sides (builder->analysis); side++)
    if (hl_analysis_get_percent (builder->analysis, side, row->costs[side].total.period)
        >= builder->spec->percent_limit)
      return TRUE;
  return FALSE;
}

static guint64
make_row_id (guint64 place, guint64 parent_id)
{
  return hl_id_mix (place + parent_id);
}

/* @row comes with its place's id, and leaves with its own. @parent is NULL at the top. */
static void
append_row (Builder *builder, HlRow *row, const HlRow *parent, gboolean open_by_default)
{
  row->id = make_row_id (row->id, parent != NULL ? parent->id : 0);
  row->depth = parent != NULL ? parent->depth + 1 : 0;
  row->expanded = row->expandable && hl_id_map_lookup (&builder->collapsed, row->id) == 0
                  && (open_by_default || hl_id_map_lookup (&builder->expanded, row->id) != 0);
  hl_column_append (&builder->rows, HlRow) = *row;
}

static void
add_costs (HlRow *row, const HlCost costs[HL_N_SIDES])
{
  for (HlSide side = 0; side < HL_N_SIDES; side++)
    {
      hl_weight_add (&row->costs[side].self, costs[side].self);
      hl_weight_add (&row->costs[side].total, costs[side].total);
    }
}

/* Makes one row for each place in @calls, and notes where its calls start and the last one's end.
 */
static void
merge_calls (HlTree *tree, GArray *calls, HlDirection direction, HlColumn *rows, HlColumn *starts)
{
  HlRow *row = NULL;

  for (guint i = 0; i < calls->len; i++)
    {
      const HlCall *call = &g_array_index (calls, HlCall, i);
      guint32 place = tree->nodes[call->node].place;

      if (row == NULL || row->id != place)
        {
          row = &hl_column_append (rows, HlRow);
          *row = (HlRow){ tree->places[place], place, .is_caller = direction == HL_TO_CALLERS };
          hl_column_append (starts, guint) = i;
        }
      add_costs (row, call->costs);
      row->expandable |= hl_calls_can_step (tree, call->node, direction);
    }
  hl_column_append (starts, guint) = calls->len;
}

static guint
find_hottest (const HlRow *rows, guint n_rows)
{
  guint hottest = 0;

  for (guint i = 1; i < n_rows; i++)
    if (rows[i].costs[HL_SIDE_CURRENT].total.period
        > rows[hottest].costs[HL_SIDE_CURRENT].total.period)
      hottest = i;
  return hottest;
}

static void
append_calls (Builder *builder, HlTree *tree, const HlCall *from, guint n_from,
              HlDirection direction, const HlRow *parent, gboolean on_hottest_path)
{
  g_autoptr (GArray) calls = hl_calls_step (tree, from, n_from, direction);
  g_auto (HlColumn) rows = { 0 };
  g_auto (HlColumn) starts = { 0 };

  merge_calls (tree, calls, direction, &rows, &starts);

  g_autofree guint32 *order = hl_rows_dup_order (rows.items, rows.length, builder->spec);
  guint hottest = find_hottest (rows.items, rows.length);
  for (guint i = 0; i < rows.length && !is_full (builder); i++)
    {
      HlRow *row = &hl_column_at (&rows, HlRow, order[i]);
      const guint *start = &hl_column_at (&starts, guint, order[i]);
      /* The path ends where a function itself outweighs what it calls. */
      gboolean hot = on_hottest_path && order[i] == hottest
                     && (parent == NULL
                         || row->costs[HL_SIDE_CURRENT].total.period
                                >= parent->costs[HL_SIDE_CURRENT].self.period);

      if (!reaches_limit (builder, row))
        continue;
      append_row (builder, row, parent, hot || builder->spec->expand_all);
      if (row->expanded)
        append_calls (builder, tree, &g_array_index (calls, HlCall, start[0]), start[1] - start[0],
                      direction, row, hot);
    }
}

static void
append_calls_of (Builder *builder, HlTree *tree, guint32 place, HlDirection direction,
                 const HlRow *parent)
{
  g_autoptr (GArray) calls = hl_calls_start (tree, place, direction);

  append_calls (builder, tree, (const HlCall *) calls->data, calls->len, direction, parent,
                builder->spec->kind == HL_TABLE_TREE);
}

static gboolean
is_heavier (const HlCost *a, const HlCost *b)
{
  return a->self.period != b->self.period ? a->self.period > b->self.period
                                          : a->total.period > b->total.period;
}

/* Opens the rows above the heaviest node of @function. */
static void
reveal (Builder *builder, const HlTree *tree, const HlFunction *function)
{
  const HlCost *costs = tree->costs[HL_SIDE_CURRENT];
  g_auto (HlColumn) callers = { 0 };
  guint32 best = 0;
  guint64 id = 0;

  for (guint32 node = 1; node < tree->n_nodes; node++)
    if (tree->places[tree->nodes[node].place]->function == function
        && hl_tree_has_weight (tree, node)
        && (best == 0 || is_heavier (&costs[node], &costs[best])))
      best = node;

  for (guint32 node = tree->nodes[best].parent; tree->nodes[node].parent != 0;
       node = tree->nodes[node].parent)
    hl_column_append (&callers, guint32) = tree->nodes[node].place;
  for (guint32 i = callers.length; i-- > 0;)
    {
      id = make_row_id (hl_column_at (&callers, guint32, i), id);
      hl_id_map_intern (&builder->expanded, id, 1);
    }
}

static void
build_calls (Builder *builder)
{
  const HlTableSpec *spec = builder->spec;
  gboolean is_tree = spec->kind == HL_TABLE_TREE;
  HlPlace start = { 0 };

  if (!is_tree && spec->function == NULL)
    return;
  if (!is_tree)
    start = hl_place_for_function (spec->function);

  HlTree *tree = hl_tree_get (builder->analysis, FUNCTION_KEYS, is_tree && spec->fold_recursion);
  guint32 place = hl_places_intern (hl_analyzer_get_places (builder->analysis->analyzer), &start,
                                    is_tree ? 0 : FUNCTION_KEYS);
  if (is_tree && spec->function != NULL)
    reveal (builder, tree, spec->function);
  append_calls_of (builder, tree, place,
                   spec->kind == HL_TABLE_CALLERS ? HL_TO_CALLERS : HL_TO_CALLEES, NULL);
}

static void
sum_by_place (Level *level)
{
  HlTree *tree = level->tree;
  guint n_sides = hl_analysis_count_sides (tree->analysis);
  g_autofree guint32 *numbers = g_new0 (guint32, tree->n_places);

  for (guint32 id = 1; id < tree->n_nodes; id++)
    {
      HlNode node = tree->nodes[id];
      gboolean is_group = node.parent == 0 && (level->keys & HL_FRAME_KEYS) != 0;

      if (is_group || !hl_tree_has_weight (tree, id))
        continue;
      if (numbers[node.place] == 0)
        {
          hl_column_append (&level->rows, HlRow) = (HlRow){ tree->places[node.place], node.place };
          numbers[node.place] = level->rows.length;
        }

      HlRow *row = &hl_column_at (&level->rows, HlRow, numbers[node.place] - 1);
      for (HlSide side = 0; side < n_sides; side++)
        {
          hl_weight_add (&row->costs[side].self, tree->costs[side][id].self);
          if (node.outermost)
            hl_weight_add (&row->costs[side].total, tree->costs[side][id].total);
        }
      if (!row->expandable && (level->keys & HL_KEY_SYMBOL) != 0)
        row->expandable = hl_calls_can_step (tree, id, HL_TO_CALLERS);
    }
}

static gboolean
is_wanted (const Builder *builder, const Level *level, const HlRow *row)
{
  const char *search = builder->spec->search;

  if (level != &builder->levels[builder->n_levels - 1])
    return level[1].firsts[row->id] != 0;
  return reaches_limit (builder, row)
         && (search == NULL || strcasestr (hl_place_get_name (row->place), search) != NULL);
}

/* Threads the wanted rows, in order, onto the lists of their groups; the top level's is 0. */
static void
link_rows (Builder *builder, Level *level)
{
  HlPlaces *places = hl_analyzer_get_places (builder->analysis->analyzer);
  HlRow *rows = level->rows.items;
  guint n_wanted = 0;

  for (guint i = 0; i < level->rows.length; i++)
    if (is_wanted (builder, level, &rows[i]))
      rows[n_wanted++] = rows[i];

  g_autofree guint32 *order = hl_rows_dup_order (rows, n_wanted, builder->spec);
  level->firsts = g_new0 (guint32, hl_places_get_all (places)->length + n_wanted);
  level->nexts = g_new (guint32, n_wanted);
  for (guint i = n_wanted; i-- > 0;)
    {
      guint32 group = level == builder->levels
                          ? 0
                          : hl_places_intern (places, rows[order[i]].place, level[-1].keys);

      level->nexts[order[i]] = level->firsts[group];
      level->firsts[group] = order[i] + 1;
    }
}

/* Among several groups, the contents of the first would push the others out of sight. */
static gboolean
opens_groups (const Builder *builder, const Level *level, guint32 first)
{
  const char *search = builder->spec->search;

  return builder->spec->expand_all || (search != NULL && *search != '\0')
         || (first != 0 && level->nexts[first - 1] == 0);
}

static void
append_level (Builder *builder, const Level *level, guint32 group, const HlRow *parent)
{
  gboolean is_group = level != &builder->levels[builder->n_levels - 1];

  for (guint32 n = level->firsts[group]; n != 0 && !is_full (builder); n = level->nexts[n - 1])
    {
      HlRow row = hl_column_at (&level->rows, HlRow, n - 1);
      guint32 place = (guint32) row.id;

      row.expandable |= is_group;
      append_row (builder, &row, parent,
                  is_group && opens_groups (builder, level, level->firsts[group]));
      if (row.expanded && is_group)
        append_level (builder, level + 1, place, &row);
      else if (row.expanded)
        append_calls_of (builder, level->tree, place, HL_TO_CALLERS, &row);
    }
}

static void
add_level (Builder *builder, HlKeys keys)
{
  Level *level = &builder->levels[builder->n_levels++];

  level->keys = keys | (level > builder->levels ? level[-1].keys : 0);
  level->tree = hl_tree_get (builder->analysis, level->keys, FALSE);
  sum_by_place (level);
}

static void
build_flat (Builder *builder)
{
  for (guint i = 0; i < HL_MAX_GROUP_LEVELS && builder->spec->groups[i] != 0; i++)
    add_level (builder, builder->spec->groups[i]);
  add_level (builder, builder->spec->keys);

  for (guint i = builder->n_levels; i-- > 0;)
    link_rows (builder, &builder->levels[i]);
  append_level (builder, builder->levels, 0, NULL);

  for (Level *level = builder->levels; level < builder->levels + builder->n_levels; level++)
    {
      hl_column_clear (&level->rows);
      g_free (level->firsts);
      g_free (level->nexts);
    }
}

HlTable *
hl_table_new (HlAnalysis *analysis, const HlTableSpec *spec)
{
  Builder builder = { analysis, spec };
  HlTable *table = g_atomic_rc_box_new (HlTable);

  fill_set (&builder.expanded, spec->expanded);
  fill_set (&builder.collapsed, spec->collapsed);
  if (spec->kind == HL_TABLE_FLAT)
    build_flat (&builder);
  else
    build_calls (&builder);
  hl_id_map_clear (&builder.expanded);
  hl_id_map_clear (&builder.collapsed);

  *table = (HlTable){ hl_analysis_ref (analysis), builder.rows.length, builder.rows.items };
  return table;
}

HlTable *
hl_table_ref (HlTable *table)
{
  return g_atomic_rc_box_acquire (table);
}

static void
clear_table (gpointer data)
{
  HlTable *table = data;

  g_free (table->rows);
  hl_analysis_unref (table->analysis);
}

void
hl_table_unref (HlTable *table)
{
  g_atomic_rc_box_release_full (table, clear_table);
}

const HlFunction *
hl_table_find_function (HlAnalysis *analysis, const char *name)
{
  g_autoptr (HlTable) table =
      hl_table_new (analysis, &(HlTableSpec){ .keys = FUNCTION_KEYS, .order = HL_ORDER_TOTAL });

  for (guint i = 0; i < table->n_rows; i++)
    if (hl_function_has_name (table->rows[i].place->function, name))
      return table->rows[i].place->function;
  return NULL;
}
