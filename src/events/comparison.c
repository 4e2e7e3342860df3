#include "events/comparison.h"

#include "events/cgroup.h"
#include "events/span.h"

#include <glib/gi18n-lib.h>
#include <linux/perf_event.h>

/* The extended snoop bits lie elsewhere in the sample, and count on from the first five. */
#define SNOOP_BITS 5

static const HlNamedValue operations[] = {
  { "na", PERF_MEM_OP_NA },         { "load", PERF_MEM_OP_LOAD }, { "store", PERF_MEM_OP_STORE },
  { "pfetch", PERF_MEM_OP_PFETCH }, { "exec", PERF_MEM_OP_EXEC }, { 0 },
};
static const HlNamedValue levels[] = {
  { "na", PERF_MEM_LVLNUM_NA },     { "l1", PERF_MEM_LVLNUM_L1 },
  { "l2", PERF_MEM_LVLNUM_L2 },     { "l3", PERF_MEM_LVLNUM_L3 },
  { "l4", PERF_MEM_LVLNUM_L4 },     { "cxl", PERF_MEM_LVLNUM_CXL },
  { "io", PERF_MEM_LVLNUM_IO },     { "any_cache", PERF_MEM_LVLNUM_ANY_CACHE },
  { "lfb", PERF_MEM_LVLNUM_LFB },   { "ram", PERF_MEM_LVLNUM_RAM },
  { "pmem", PERF_MEM_LVLNUM_PMEM }, { 0 },
};
static const HlNamedValue snoops[] = {
  { "na", PERF_MEM_SNOOP_NA },
  { "none", PERF_MEM_SNOOP_NONE },
  { "hit", PERF_MEM_SNOOP_HIT },
  { "miss", PERF_MEM_SNOOP_MISS },
  { "hitm", PERF_MEM_SNOOP_HITM },
  { "fwd", PERF_MEM_SNOOPX_FWD << SNOOP_BITS },
  { "peer", PERF_MEM_SNOOPX_PEER << SNOOP_BITS },
  { 0 },
};
static const HlNamedValue remotes[] = { { "remote", PERF_MEM_REMOTE_REMOTE }, { 0 } };
static const HlNamedValue locks[] = { { "na", PERF_MEM_LOCK_NA },
                                      { "locked", PERF_MEM_LOCK_LOCKED },
                                      { 0 } };
static const HlNamedValue tlbs[] = {
  { "na", PERF_MEM_TLB_NA },
  { "l1_hit", PERF_MEM_TLB_L1 | PERF_MEM_TLB_HIT },
  { "l1_miss", PERF_MEM_TLB_L1 | PERF_MEM_TLB_MISS },
  { "l2_hit", PERF_MEM_TLB_L2 | PERF_MEM_TLB_HIT },
  { "l2_miss", PERF_MEM_TLB_L2 | PERF_MEM_TLB_MISS },
  { "any_hit", PERF_MEM_TLB_HIT },
  { "any_miss", PERF_MEM_TLB_MISS },
  { "walk", PERF_MEM_TLB_WK },
  { "os", PERF_MEM_TLB_OS },
  { "fault", PERF_MEM_TLB_OS },
  { 0 },
};
static const HlNamedValue blocks[] = {
  { "na", PERF_MEM_BLK_NA },
  { "by_data", PERF_MEM_BLK_DATA },
  { "by_addr", PERF_MEM_BLK_ADDR },
  { 0 },
};
static const HlNamedValue hops[] = {
  { "hops0", PERF_MEM_HOPS_0 },
  { "hops1", PERF_MEM_HOPS_1 },
  { "hops2", PERF_MEM_HOPS_2 },
  { "hops3", PERF_MEM_HOPS_3 },
  { 0 },
};

#define FIELD(bit, member) PERF_SAMPLE_##bit, offsetof (HlFilterSample, member)
#define MEMORY(part, width, names)                                                                 \
  FIELD (DATA_SRC, data_src), PERF_MEM_##part##_SHIFT, width, .values = names

static const HlFilterTerm terms[] = {
  { "uid", .source = HL_SOURCE_UID },
  { "gid", .source = HL_SOURCE_GID },
  { "pid", FIELD (TID, pid), .source = HL_SOURCE_PID },
  { "tid", FIELD (TID, tid), .source = HL_SOURCE_TID },
  { "cpu", FIELD (CPU, cpu), .source = HL_SOURCE_CPU },
  { "ip", FIELD (IP, ip), .source = HL_SOURCE_IP },
  { "time", FIELD (TIME, time), .source = HL_SOURCE_TIME },
  { "addr", FIELD (ADDR, addr), .source = HL_SOURCE_ADDR },
  { "period", FIELD (PERIOD, period), .source = HL_SOURCE_PERIOD },
  { "id", FIELD (IDENTIFIER, id) }, /* ID would change how every other record ends */
  { "phys_addr", FIELD (PHYS_ADDR, phys_addr) },
  { "weight", FIELD (WEIGHT, weight) },
  { "txn", FIELD (TRANSACTION, transaction) },
  { "weight1", FIELD (WEIGHT_STRUCT, weight), 0, 32 },
  { "weight2", FIELD (WEIGHT_STRUCT, weight), 32, 16 },
  { "ins_lat", FIELD (WEIGHT_STRUCT, weight), 32, 16 },
  { "weight3", FIELD (WEIGHT_STRUCT, weight), 48, 16 },
  { "p_stage_cyc", FIELD (WEIGHT_STRUCT, weight), 48, 16 },
  { "retire_lat", FIELD (WEIGHT_STRUCT, weight), 48, 16 },
  { "code_pgsz", FIELD (CODE_PAGE_SIZE, code_page_size) },
  { "data_pgsz", FIELD (DATA_PAGE_SIZE, data_page_size) },
  { "mem_op", MEMORY (OP, 5, operations) },
  { "mem_lvl", MEMORY (LVLNUM, 4, levels) },
  { "mem_lvlnum", MEMORY (LVLNUM, 4, levels) },
  { "mem_snoop", MEMORY (SNOOP, SNOOP_BITS, snoops) },
  { "mem_remote", MEMORY (REMOTE, 1, remotes) },
  { "mem_lock", MEMORY (LOCK, 2, locks) },
  { "mem_dtlb", MEMORY (TLB, 7, tlbs) },
  { "mem_blk", MEMORY (BLK, 3, blocks) },
  { "mem_hops", MEMORY (HOPS, 3, hops) },
  { "cgroup", FIELD (CGROUP, cgroup) },
};

/* In the order of HlOperator. */
static const char *const operators[] = { "==", "!=", "<", "<=", ">", ">=", "&", NULL };

static gboolean
parse_term (const HlParseContext *context, const char **cursor, HlComparison *comparison)
{
  HlSpan word = hl_scan_run (cursor, HL_WORD_CHARACTERS);
  const char *names[G_N_ELEMENTS (terms) + 1] = { NULL };

  comparison->offset = word.start - context->text;
  for (guint i = 0; i < G_N_ELEMENTS (terms); i++)
    if (hl_span_equal (word, names[i] = terms[i].name))
      {
        comparison->term = &terms[i];
        return TRUE;
      }
  if (word.length > 0)
    return hl_mistake_report (context, HL_SPAN_PLACE (word), names,
                              _ ("Samples have no term “%.*s”."), HL_SPAN_ARGS (word));
  if (*word.start == '(')
    return hl_mistake_report (context, word.start, 1, NULL,
                              _ ("Sample filters have no parentheses; “||” binds before “,”."));
  return hl_mistake_report (context, word.start, 0, NULL,
                            _ ("A term such as pid, cpu or uid must come here."));
}

static gboolean
parse_operator (const HlParseContext *context, const char **cursor, HlComparison *comparison)
{
  static const char *const equalities[] = { "==", "!=", NULL };
  const char *const *valid =
      comparison->term->sample_type == PERF_SAMPLE_CGROUP ? equalities : operators;
  HlSpan word = hl_scan_run (cursor, HL_OPERATOR_CHARACTERS);

  for (guint i = 0; valid[i] != NULL; i++)
    if (hl_span_equal (word, valid[i]))
      {
        comparison->op = i;
        return TRUE;
      }

  g_autofree char *list = g_strjoinv (" ", (GStrv) valid);
  return hl_mistake_report (context, HL_SPAN_PLACE (word), word.length > 0 ? valid : NULL,
                            _ ("One of these operators must come here: %s."), list);
}

static gboolean
parse_cgroup (const HlParseContext *context, const char **cursor, HlComparison *comparison)
{
  HlSpan word = hl_scan_run (cursor, HL_WORD_CHARACTERS "/.-@:\\");
  g_autofree char *path = hl_span_dup (word);

  return (word.length > 0 && hl_cgroup_get_id (path, &comparison->value))
         || hl_mistake_report (context, HL_SPAN_PLACE (word), NULL,
                               _ ("There is no control group “%s”."), path);
}

static gboolean
parse_value (const HlParseContext *context, const char **cursor, HlComparison *comparison)
{
  if (comparison->term->sample_type == PERF_SAMPLE_CGROUP)
    return parse_cgroup (context, cursor, comparison);

  HlSpan word = hl_scan_run (cursor, HL_WORD_CHARACTERS "-.");
  const HlNamedValue *values = comparison->term->values;
  const char *names[G_N_ELEMENTS (levels)] = { NULL };

  if (hl_span_to_number (word, &comparison->value))
    return TRUE;
  if (values == NULL)
    return hl_mistake_report (context, HL_SPAN_PLACE (word), NULL,
                              _ ("“%s” takes a whole number of up to 64 bits, without a sign."),
                              comparison->term->name);
  for (guint i = 0; values[i].name != NULL; i++)
    if (hl_span_equal (word, names[i] = values[i].name))
      {
        comparison->value = values[i].value;
        return TRUE;
      }
  return hl_mistake_report (context, HL_SPAN_PLACE (word), names, _ ("“%s” has no value “%.*s”."),
                            comparison->term->name, HL_SPAN_ARGS (word));
}

static gboolean
parse_joint (const HlParseContext *context, const char **cursor, HlComparison *comparison,
             gboolean *more)
{
  comparison->ends_clause = !hl_scan_token (cursor, "||");
  *more = !comparison->ends_clause || hl_scan_token (cursor, ",");
  if (*more || **cursor == '\0')
    return TRUE;

  HlSpan word = hl_scan_run (cursor, HL_WORD_CHARACTERS "&|");
  gboolean means_or = hl_span_equal (word, "|") || hl_span_equal (word, "or");
  return hl_mistake_report (context, HL_SPAN_PLACE (word),
                            (const char *const[]){ means_or ? "||" : ",", NULL },
                            _ ("Join comparisons with “,” for and, or “||” for or."));
}

/* A clause with a term that no sample carries runs in the kernel as a whole. */
static gboolean
place_clause (const HlParseContext *context, HlComparison *clause, guint length)
{
  gboolean in_kernel = FALSE;

  for (guint i = 0; i < length; i++)
    in_kernel |= clause[i].term->sample_type == 0;
  for (guint i = 0; in_kernel && i < length; i++)
    {
      const HlFilterTerm *term = clause[i].term;

      if (term->source == HL_SOURCE_NONE)
        return hl_mistake_report (context, context->text + clause[i].offset, strlen (term->name),
                                  NULL, _ ("“||” cannot join “%s” with uid or gid."), term->name);
      clause[i].in_kernel = TRUE;
    }
  return TRUE;
}

gboolean
hl_comparisons_parse (const HlParseContext *context, GArray *comparisons)
{
  const char *cursor = context->text;
  guint clause_start = 0;
  guint64 sample_type = 0;

  for (gboolean more = TRUE; more;)
    {
      HlComparison comparison = { .term = terms };

      if (comparisons->len == HL_MAX_FILTER_COMPARISONS)
        return hl_mistake_report (context, cursor, strlen (cursor), NULL,
                                  _ ("This makes more comparisons than the limit of %d."),
                                  HL_MAX_FILTER_COMPARISONS);
      if (!parse_term (context, &cursor, &comparison)
          || !parse_operator (context, &cursor, &comparison)
          || !parse_value (context, &cursor, &comparison)
          || !parse_joint (context, &cursor, &comparison, &more))
        return FALSE;

      sample_type |= comparison.term->sample_type;
      if ((sample_type & PERF_SAMPLE_WEIGHT_TYPE) == PERF_SAMPLE_WEIGHT_TYPE)
        return hl_mistake_report (context, context->text + comparison.offset,
                                  strlen (comparison.term->name), NULL,
                                  _ ("A sample has either “weight” or its three parts."));
      g_array_append_val (comparisons, comparison);
      if (!comparison.ends_clause)
        continue;
      if (!place_clause (context, &g_array_index (comparisons, HlComparison, clause_start),
                         comparisons->len - clause_start))
        return FALSE;
      clause_start = comparisons->len;
    }
  return TRUE;
}

HlComparison
hl_comparison_for_user (guint32 uid)
{
  return (HlComparison){ &terms[0], HL_OP_EQUAL, uid, .ends_clause = TRUE, .in_kernel = TRUE };
}

gboolean
hl_comparison_holds (const HlComparison *comparison, const HlFilterSample *sample)
{
  const HlFilterTerm *term = comparison->term;
  guint64 field = G_STRUCT_MEMBER (guint64, sample, term->offset);
  guint64 value = term->width > 0 ? field >> term->shift & ((1ULL << term->width) - 1) : field;

  if (term->values == snoops)
    value |= (field >> PERF_MEM_SNOOPX_SHIFT & 3) << SNOOP_BITS;

  switch (comparison->op)
    {
    case HL_OP_EQUAL:
      return value == comparison->value;
    case HL_OP_NOT_EQUAL:
      return value != comparison->value;
    case HL_OP_LESS:
      return value < comparison->value;
    case HL_OP_AT_MOST:
      return value <= comparison->value;
    case HL_OP_GREATER:
      return value > comparison->value;
    case HL_OP_AT_LEAST:
      return value >= comparison->value;
    default:
      return (value & comparison->value) != 0;
    }
}
