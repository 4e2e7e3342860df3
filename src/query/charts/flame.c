#include "query/charts/flame.h"

#include "base/id-map.h"

#include <glib/gi18n.h>
#include <string.h>

typedef struct
{
  HlTree *tree;
  const HlFlameSpec *spec;
  guint64 *ids;         /* by node */
  guint8 *place_states; /* a MatchState for each place */
  GArray *boxes;
  GArray *nodes; /* by box */
} Builder;

typedef enum
{
  MATCH_UNTESTED,
  MATCH_NO,
  MATCH_YES,
} MatchState;

static const char *
get_place_name (const HlPlace *place, HlNameStyle style)
{
  if (place == NULL)
    return _ ("all");
  if (place->function != NULL)
    return hl_function_get_name (place->function, style);
  return place->comm != NULL ? place->comm : "";
}

/* Both sides of a comparison take up room, so that code which has gone stays in view. */
static double
get_extent (const HlTree *tree, guint32 node)
{
  double extent = 0;

  for (HlSide side = 0; side < HL_N_SIDES; side++)
    if (tree->costs[side] != NULL)
      extent += tree->costs[side][node].total.period;
  return extent;
}

static const HlPlace *
get_place (const HlTree *tree, guint32 node)
{
  return tree->places[tree->nodes[node].place];
}

/* A tree without sample keys has one group, which says no more than the root does. */
static guint32
find_top (HlTree *tree)
{
  guint n_children;
  const guint32 *children = hl_tree_get_children (tree, 0, &n_children);
  const HlPlace *group = n_children == 1 ? get_place (tree, children[0]) : NULL;

  return n_children == 1 && (group == NULL || group->keys == 0) ? children[0] : 0;
}

/* Gives each node its id, and returns the one to zoom to. */
static guint32
identify_nodes (Builder *builder, guint32 top)
{
  const HlTree *tree = builder->tree;
  guint32 zoom = top;

  for (guint32 node = top + 1; node < tree->n_nodes; node++)
    {
      guint64 parent_id = builder->ids[tree->nodes[node].parent];

      builder->ids[node] = hl_id_mix (parent_id + GPOINTER_TO_SIZE (get_place (tree, node)));
      if (builder->ids[node] == builder->spec->zoom_id && get_extent (tree, node) > 0)
        zoom = node;
    }
  return zoom;
}

static gboolean
node_matches (Builder *builder, guint32 node)
{
  const char *search = builder->spec->search;
  const HlPlace *place = get_place (builder->tree, node);
  guint8 *state = &builder->place_states[builder->tree->nodes[node].place];

  if (search == NULL || *search == '\0' || place == NULL)
    return FALSE;
  if (*state == MATCH_UNTESTED)
    *state = strcasestr (get_place_name (place, HL_NAME_PLAIN), search) ? MATCH_YES : MATCH_NO;
  return *state == MATCH_YES;
}

static HlWeight
sum_matches (Builder *builder)
{
  const HlTree *tree = builder->tree;
  g_autofree guint8 *counted = g_new0 (guint8, tree->n_nodes);
  HlWeight sum = { 0 };

  for (guint32 node = 1; node < tree->n_nodes; node++)
    {
      HlWeight total = tree->costs[HL_SIDE_CURRENT][node].total;

      counted[node] = counted[tree->nodes[node].parent];
      if (!counted[node] && total.samples > 0 && node_matches (builder, node))
        {
          counted[node] = TRUE;
          sum.period += total.period;
          sum.samples += total.samples;
        }
    }
  return sum;
}

static void
add_box (Builder *builder, guint32 node, HlFlameBox box)
{
  box.place = box.depth > 0 ? get_place (builder->tree, node) : NULL;
  box.id = builder->ids[node];
  box.matches = node_matches (builder, node);
  for (HlSide side = 0; side < HL_N_SIDES; side++)
    if (builder->tree->costs[side] != NULL)
      box.costs[side] = builder->tree->costs[side][node];
  g_array_append_val (builder->boxes, box);
  g_array_append_val (builder->nodes, node);
}

static void
add_zoom_path (Builder *builder, guint32 top, guint32 zoom)
{
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 node = zoom; node != top; node = builder->tree->nodes[node].parent)
    g_array_append_val (path, node);
  add_box (builder, top, (HlFlameBox){ .width = 1 });
  for (guint depth = 1; depth <= path->len; depth++)
    add_box (builder, g_array_index (path, guint32, path->len - depth),
             (HlFlameBox){ .parent = depth - 1, .depth = depth, .width = 1 });
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer tree)
{
  guint32 first = *(const guint32 *) a, second = *(const guint32 *) b;
  int order = strcmp (get_place_name (get_place (tree, first), HL_NAME_PLAIN),
                      get_place_name (get_place (tree, second), HL_NAME_PLAIN));

  return order != 0 ? order : (first > second) - (first < second);
}

static gboolean
reaches_limit (const Builder *builder, guint32 node)
{
  const HlTree *tree = builder->tree;

  for (HlSide side = 0; side < HL_N_SIDES; side++)
    if (tree->costs[side] != NULL
        && hl_analysis_get_percent (tree->analysis, side, tree->costs[side][node].total.period)
               >= builder->spec->percent_limit)
      return TRUE;
  return FALSE;
}

/* In order of name, so that boxes keep their neighbours while their weights change. */
static void
add_children (Builder *builder, guint parent, double whole)
{
  const HlFlameBox *box = &g_array_index (builder->boxes, HlFlameBox, parent);
  HlFlameBox next = { .parent = parent, .depth = box->depth + 1, .x = box->x };
  g_autoptr (GArray) wide = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint n_children;
  const guint32 *children = hl_tree_get_children (
      builder->tree, g_array_index (builder->nodes, guint32, parent), &n_children);

  for (guint i = 0; i < n_children; i++)
    if (get_extent (builder->tree, children[i]) / whole >= builder->spec->min_width
        && reaches_limit (builder, children[i]))
      g_array_append_val (wide, children[i]);
  g_array_sort_with_data (wide, compare_names, builder->tree);

  for (guint i = 0; i < wide->len; i++)
    {
      guint32 node = g_array_index (wide, guint32, i);

      next.width = get_extent (builder->tree, node) / whole;
      add_box (builder, node, next);
      next.x += next.width;
    }
}

HlFlame *
hl_flame_new (HlTree *tree, const HlFlameSpec *spec)
{
  HlFlame *flame = g_new0 (HlFlame, 1);

  flame->analysis = hl_analysis_ref (tree->analysis);
  if (get_extent (tree, 0) <= 0)
    return flame;

  g_autofree guint64 *ids = g_new0 (guint64, tree->n_nodes);
  g_autofree guint8 *place_states = g_new0 (guint8, tree->n_places);
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (HlFlameBox));
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (guint32));
  Builder builder = { tree, spec, ids, place_states, boxes, nodes };
  guint32 top = find_top (tree);
  guint32 zoom = identify_nodes (&builder, top);

  add_zoom_path (&builder, top, zoom);
  flame->zoom = boxes->len - 1;
  for (guint i = flame->zoom; i < boxes->len; i++)
    add_children (&builder, i, get_extent (tree, zoom));

  flame->matched = sum_matches (&builder);
  flame->n_boxes = boxes->len;
  flame->n_levels = g_array_index (boxes, HlFlameBox, boxes->len - 1).depth + 1;
  flame->boxes = g_array_steal (boxes, NULL);
  return flame;
}

void
hl_flame_free (HlFlame *flame)
{
  hl_analysis_unref (flame->analysis);
  g_free (flame->boxes);
  g_free (flame);
}

const HlFlameBox *
hl_flame_get_box_at (const HlFlame *flame, guint depth, double x)
{
  for (guint i = 0; i < flame->n_boxes; i++)
    {
      const HlFlameBox *box = &flame->boxes[i];

      if (box->depth == depth && x >= box->x && x < box->x + box->width)
        return box;
    }
  return NULL;
}

const HlFlameBox *
hl_flame_get_box_by_id (const HlFlame *flame, guint64 id)
{
  for (guint i = 0; i < flame->n_boxes; i++)
    if (flame->boxes[i].id == id)
      return &flame->boxes[i];
  return NULL;
}

const char *
hl_flame_box_get_name (const HlFlameBox *box, HlNameStyle style)
{
  return get_place_name (box->place, style);
}
