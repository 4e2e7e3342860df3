/* Everything that has a cost is a cell. A depth-first walk over the stacks adds each subtree's
 * weight to the cells of its frame, except to those that an outer frame has already opened: that
 * is what counts a sample once under recursion. */
#include "query/annotation/tally.h"

#include "base/id-map.h"

#include <string.h>

#define MIN_SKID_SHARE 0.2
#define MIN_SKID_SAMPLES 5
#define MIN_KERNEL_SHARE 0.2

typedef struct
{
  HlCost cost;
  guint32 n_open;
} Cell;

/* The cells of one instruction: a run in the pool, which starts with those that also take Self. */
typedef struct
{
  guint32 first, n_self, n_all;
  guint32 instruction;
} Charge;

/* A stack that ends in the function or in something that it calls. Node 0 is above them all. */
typedef struct
{
  HlWeight landed; /* samples that were taken at the stack's own instruction */
  HlWeight handed; /* samples that My Code charges to it */
  HlWeight below;
  guint32 stack;
  guint32 parent, first_child, next_sibling;
} Node;

typedef struct
{
  HlAnnotation *annotation;
  HlAnalysis *analysis;
  HlSide side;
  const HlSnapshot *snapshot;
  const HlSites *sites;
  const HlLineIndex *lines;
  gboolean is_first, moves_skid;

  GArray *nodes;
  GArray *cells; /* the function, its files, lines and instructions, then the calls */
  guint32 first_line, first_instruction, first_call;
  GArray *pool;
  Charge *site_charges, *instruction_charges; /* made on first use */
  GArray *calls;
  GHashTable *callee_ids;
  HlIdMap call_cells;
  HlWeight *landed; /* by instruction */
} Tally;

static Cell *
get_cell (const Tally *t, guint32 cell)
{
  return &g_array_index (t->cells, Cell, cell);
}

static Node *
get_node (const Tally *t, guint32 node)
{
  return &g_array_index (t->nodes, Node, node);
}

/* The index of the site that the stack ends at, plus one; else 0. */
static guint32
get_site_id (const Tally *t, guint32 stack)
{
  return hl_stack_is_root (stack)
             ? 0
             : t->sites->by_frame[hl_snapshot_stack (t->snapshot, stack)->frame];
}

static guint32
intern_call (Tally *t, guint32 from, HlCallee call)
{
  gconstpointer callee = call.function ? (gconstpointer) call.function : call.inlined;
  guint32 id = GPOINTER_TO_UINT (g_hash_table_lookup (t->callee_ids, callee));
  guint32 cell;

  if (id == 0)
    {
      id = g_hash_table_size (t->callee_ids) + 1;
      g_hash_table_insert (t->callee_ids, (gpointer) callee, GUINT_TO_POINTER (id));
    }
  cell = hl_id_map_intern (&t->call_cells, hl_id_pair (from, id), t->cells->len);
  if (cell == t->cells->len)
    {
      call.from = from >= t->first_instruction
                      ? (HlSpot){ HL_SPOT_INSTRUCTION, from - t->first_instruction }
                      : (HlSpot){ HL_SPOT_LINE, from - t->first_line };
      g_array_append_val (t->calls, call);
      g_array_set_size (t->cells, t->cells->len + 1);
    }
  return cell;
}

static void
pool_cell (Tally *t, guint32 cell)
{
  g_array_append_val (t->pool, cell);
}

static void
pool_line (Tally *t, guint32 line)
{
  if (line == HL_NO_INDEX)
    return;
  pool_cell (t, 1 + t->annotation->lines[line].file);
  pool_cell (t, t->first_line + line);
}

static Charge
make_charge (Tally *t, HlChain whole, guint32 instruction)
{
  HlChain chain = hl_chain_trim (whole, &t->analysis->query);
  Charge charge = { .first = t->pool->len, .instruction = instruction };
  guint32 inner =
      chain.n_levels > 0 ? hl_line_index_find (t->lines, t->side, chain.levels) : HL_NO_INDEX;

  pool_cell (t, 0);
  if (instruction != HL_NO_INDEX)
    pool_cell (t, t->first_instruction + instruction);
  pool_line (t, inner);
  charge.n_self = t->pool->len - charge.first;

  for (guint i = 1; i < chain.n_levels; i++)
    {
      guint32 line = hl_line_index_find (t->lines, t->side, &chain.levels[i]);
      const char *name = chain.levels[i - 1].function;

      pool_line (t, line);
      if (t->is_first && line != HL_NO_INDEX && name)
        {
          HlCallee call = { .inlined = g_intern_string (name), .line = inner };

          pool_cell (t, intern_call (t, t->first_line + line, call));
        }
      inner = line;
    }
  charge.n_all = t->pool->len - charge.first;
  return charge;
}

/* NULL where the stack's frame is not the function's. */
static const Charge *
get_stack_charge (Tally *t, guint32 stack)
{
  guint32 id = get_site_id (t, stack);
  const HlSite *site;

  if (id == 0)
    return NULL;
  site = &g_array_index (t->sites->sites, HlSite, id - 1);
  if (t->site_charges[id].n_all == 0)
    t->site_charges[id] = make_charge (t, site->chain,
                                       t->side == HL_SIDE_CURRENT
                                           ? hl_listing_find (t->annotation->listing, site->address)
                                           : HL_NO_INDEX);
  return &t->site_charges[id];
}

static const Charge *
get_skid_charge (Tally *t, const Charge *landed)
{
  const HlInstruction *all = t->annotation->listing->instructions;
  guint32 likely =
      landed->instruction == HL_NO_INDEX ? HL_NO_INDEX : all[landed->instruction].predecessor;

  if (likely == HL_NO_INDEX)
    return landed;
  if (t->instruction_charges[likely].n_all == 0)
    t->instruction_charges[likely] = make_charge (t, all[likely].chain, likely);
  return &t->instruction_charges[likely];
}

/* With a @step of 1 opens the cell, and with -1 closes it again. */
static void
pass_cell (Cell *cell, int step, HlWeight weight)
{
  if (step > 0 && cell->n_open == 0)
    hl_weight_add (&cell->cost.total, weight);
  cell->n_open += step;
}

static void
pass_charge (Tally *t, const Charge *charge, int step, HlWeight weight)
{
  for (guint32 i = 0; i < charge->n_all; i++)
    pass_cell (get_cell (t, g_array_index (t->pool, guint32, charge->first + i)), step, weight);
}

static void
charge_self (Tally *t, const Charge *charge, HlWeight weight)
{
  if (weight.samples == 0)
    return;
  pass_charge (t, charge, 1, weight);
  pass_charge (t, charge, -1, weight);
  for (guint32 i = 0; i < charge->n_self; i++)
    hl_weight_add (&get_cell (t, g_array_index (t->pool, guint32, charge->first + i))->cost.self,
                   weight);
}

static HlWeight
get_subtree_weight (const Node *node)
{
  HlWeight weight = node->below;

  hl_weight_add (&weight, node->landed);
  hl_weight_add (&weight, node->handed);
  return weight;
}

/* The call that led to @node, if one of the function's instructions made it. */
static void
pass_call (Tally *t, const Node *node, int step)
{
  const HlStack *link = hl_snapshot_stack (t->snapshot, node->stack);
  const Charge *caller = get_stack_charge (t, link->parent);

  for (guint32 i = 0; caller && i < caller->n_self; i++)
    {
      guint32 from = g_array_index (t->pool, guint32, caller->first + i);
      HlCallee call = { .line = HL_NO_INDEX };

      if (from < t->first_line)
        continue;
      call.function = hl_analysis_get_function (t->analysis, t->side, link->frame);
      from = intern_call (t, from, call);
      pass_cell (get_cell (t, from), step, get_subtree_weight (node));
    }
}

static void
pass_node (Tally *t, const Node *node, int step)
{
  const Charge *charge = get_stack_charge (t, node->stack);

  if (t->is_first)
    pass_call (t, node, step);
  if (!charge)
    return;

  if (step > 0)
    {
      charge_self (t, t->moves_skid ? get_skid_charge (t, charge) : charge, node->landed);
      charge_self (t, charge, node->handed);
      if (charge->instruction != HL_NO_INDEX)
        hl_weight_add (&t->landed[charge->instruction], node->landed);
    }
  if (node->below.samples > 0)
    pass_charge (t, charge, step, node->below);
}

static void
walk (Tally *t)
{
  guint32 node = get_node (t, 0)->first_child;

  while (node != 0)
    {
      pass_node (t, get_node (t, node), 1);
      if (get_node (t, node)->first_child != 0)
        {
          node = get_node (t, node)->first_child;
          continue;
        }
      for (; node != 0; node = get_node (t, node)->parent)
        {
          pass_node (t, get_node (t, node), -1);
          if (get_node (t, node)->next_sibling != 0)
            {
              node = get_node (t, node)->next_sibling;
              break;
            }
        }
    }
}

/* Returns each stack's innermost node, which for most stacks is 0. */
static guint32 *
make_nodes (Tally *t)
{
  guint32 *innermost = g_new0 (guint32, t->snapshot->stacks.length);

  t->nodes = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Node)), 1);
  for (guint32 stack = HL_N_STACK_ENDS; stack < t->snapshot->stacks.length; stack++)
    {
      guint32 caller = hl_snapshot_stack (t->snapshot, stack)->parent;

      innermost[stack] = innermost[caller];
      if (get_site_id (t, stack) != 0 || (innermost[caller] != 0 && get_site_id (t, caller) != 0))
        {
          Node node = { .stack = stack, .parent = innermost[caller] };

          innermost[stack] = t->nodes->len;
          g_array_append_val (t->nodes, node);
        }
    }
  return innermost;
}

static void
weigh_nodes (Tally *t, const guint32 *innermost)
{
  const HlWeight *weights = t->analysis->sides[t->side].weights;

  for (guint32 trace = 1; trace < t->snapshot->traces.length; trace++)
    {
      guint32 stack = hl_snapshot_trace (t->snapshot, trace)->stack;

      if (weights[trace].samples == 0 || innermost[stack] == 0)
        continue;

      guint32 charged = hl_analysis_get_charged_stack (t->analysis, t->side, stack);
      Node *node = get_node (t, innermost[charged]);

      if (node->stack != charged)
        hl_weight_add (&node->below, weights[trace]);
      else
        hl_weight_add (charged == stack ? &node->landed : &node->handed, weights[trace]);
    }
}

/* Only those that have weight at or below them. */
static void
link_nodes (Tally *t)
{
  for (guint32 id = t->nodes->len - 1; id > 0; id--)
    {
      Node *node = get_node (t, id), *parent = get_node (t, node->parent);
      HlWeight weight = get_subtree_weight (node);

      if (weight.samples > 0)
        {
          hl_weight_add (&parent->below, weight);
          node->next_sibling = parent->first_child;
          parent->first_child = id;
        }
    }
}

/* Only a sample that an interrupt takes is late. The clocks accept a request for precision, but
 * cannot keep it. */
static gboolean
event_can_skid (const struct perf_event_attr *attr)
{
  if (attr->type == PERF_TYPE_SOFTWARE)
    return attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK;
  return attr->type != PERF_TYPE_TRACEPOINT && attr->type != PERF_TYPE_BREAKPOINT
         && attr->precise_ip < 2 && (attr->freq || attr->sample_period > 1);
}

static void
publish_skids (const Tally *t)
{
  HlAnnotation *annotation = t->annotation;
  GArray *skids = g_array_new (FALSE, FALSE, sizeof (HlSkid));
  double threshold = MIN_SKID_SHARE * get_cell (t, 0)->cost.self.period;

  for (guint32 i = 0; i < annotation->listing->n_instructions; i++)
    {
      HlSkid skid = { i, annotation->listing->instructions[i].predecessor };

      if (skid.likely != HL_NO_INDEX && t->landed[i].samples >= MIN_SKID_SAMPLES
          && t->landed[i].period >= MAX (threshold, 2 * t->landed[skid.likely].period))
        g_array_append_val (skids, skid);
    }
  annotation->n_skids = skids->len;
  annotation->skids = (HlSkid *) g_array_free (skids, FALSE);
}

static int
compare_calls (gconstpointer a, gconstpointer b)
{
  const HlCallee *x = a, *y = b;

  if (x->from.kind != y->from.kind)
    return x->from.kind < y->from.kind ? -1 : 1;
  if (x->from.index != y->from.index)
    return x->from.index < y->from.index ? -1 : 1;
  return (x->total.period < y->total.period) - (x->total.period > y->total.period);
}

/* Interrupts enter the kernel from every hot line, and say nothing about it. */
static gboolean
is_interruption (const Tally *t, const HlCallee *call)
{
  return call->function && hl_binary_get_kind (call->function->binary) == HL_BINARY_KERNEL
         && hl_binary_get_kind (t->sites->binary) != HL_BINARY_KERNEL
         && call->total.period
                < MIN_KERNEL_SHARE
                      * hl_series_get_cost (t->annotation->series, call->from).total.period;
}

static void
publish_calls (const Tally *t)
{
  GArray *calls = g_array_new (FALSE, FALSE, sizeof (HlCallee));

  for (guint32 i = 0; i < t->calls->len; i++)
    {
      HlCallee call = g_array_index (t->calls, HlCallee, i);

      call.total = get_cell (t, t->first_call + i)->cost.total;
      if (call.total.samples > 0 && !is_interruption (t, &call))
        g_array_append_val (calls, call);
    }
  g_array_sort (calls, compare_calls);
  t->annotation->n_calls = calls->len;
  t->annotation->calls = (HlCallee *) g_array_free (calls, FALSE);
}

static void
publish_series (const Tally *t)
{
  const HlAnalysisSide *side = &t->analysis->sides[t->side];
  gboolean exists = side->event < t->snapshot->n_events;
  HlCost *costs = g_new (HlCost, t->first_call);

  for (guint32 i = 0; i < t->first_call; i++)
    costs[i] = get_cell (t, i)->cost;
  t->annotation->series[t->annotation->n_series++] =
      (HlSeries){ .side = t->side,
                  .event = side->event,
                  .event_name = exists ? t->snapshot->events[side->event].name : "",
                  .is_time = exists && hl_snapshot_event_is_time (t->snapshot, side->event),
                  .whole = side->whole,
                  .function = costs,
                  .files = costs + 1,
                  .lines = costs + t->first_line,
                  .instructions = costs + t->first_instruction };
}

void
hl_annotation_tally (HlAnnotation *annotation, HlAnalysis *analysis, HlSide side,
                     const HlSites *sites, const HlLineIndex *lines)
{
  guint32 n_instructions = annotation->listing->n_instructions;
  guint event = analysis->sides[side].event;
  Tally t = { annotation, analysis, side, analysis->sides[side].snapshot, sites, lines };
  gboolean can_skid = event < t.snapshot->n_events && n_instructions > 0
                      && !annotation->analysis->sides[HL_SIDE_BASELINE].snapshot
                      && event_can_skid (&t.snapshot->events[event].attr);

  t.is_first = annotation->n_series == 0;
  t.moves_skid = can_skid && annotation->spec.charge_skid;
  t.first_line = 1 + annotation->n_files;
  t.first_instruction = t.first_line + annotation->n_lines;
  t.first_call = t.first_instruction + n_instructions;
  t.cells = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Cell)), t.first_call);
  t.pool = g_array_new (FALSE, FALSE, sizeof (guint32));
  t.site_charges = g_new0 (Charge, sites->sites->len + 1);
  t.instruction_charges = g_new0 (Charge, n_instructions);
  t.calls = g_array_new (FALSE, FALSE, sizeof (HlCallee));
  t.callee_ids = g_hash_table_new (NULL, NULL);
  t.landed = g_new0 (HlWeight, n_instructions);

  g_autofree guint32 *innermost = make_nodes (&t);
  weigh_nodes (&t, innermost);
  link_nodes (&t);
  walk (&t);

  publish_series (&t);
  if (t.is_first)
    {
      annotation->can_skid = can_skid;
      publish_calls (&t);
      if (can_skid && !t.moves_skid)
        publish_skids (&t);
    }

  g_array_unref (t.nodes);
  g_array_unref (t.cells);
  g_array_unref (t.pool);
  g_free (t.site_charges);
  g_free (t.instruction_charges);
  g_array_unref (t.calls);
  g_hash_table_unref (t.callee_ids);
  hl_id_map_clear (&t.call_cells);
  g_free (t.landed);
}
