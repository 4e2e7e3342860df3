/* The rule for each instruction of a recording, worked out once. For one thread. */
#pragma once

#include "base/column.h"
#include "base/id-map.h"
#include "symbols/cfi.h"
#include "symbols/spaces.h"

#define HL_RULES_RECENT_BITS 13

typedef struct
{
  guint64 ip, stamp;
  HlRule rule;
} HlRecentRule;

/* Zeroed, it is empty and ready. */
typedef struct
{
  HlRecentRule recent[1 << HL_RULES_RECENT_BITS]; /* by ip, which spares resolving it */
  HlIdMap ids;                                    /* by binary and address */
  HlColumn rules, rows;
} HlRules;

/* An address space at one moment. */
typedef struct
{
  HlSpace *space;
  guint64 time_ns, stamp;
  const HlArch *arch;
} HlCodeView;

void hl_rules_clear (HlRules *rules);
void hl_rules_fill (HlRules *rules, const HlCodeView *view, guint64 ip, HlRecentRule *entry);

static inline HlRule
hl_rules_find (HlRules *rules, const HlCodeView *view, guint64 ip)
{
  HlRecentRule *entry =
      &rules->recent[ip * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> (64 - HL_RULES_RECENT_BITS)];

  if (G_UNLIKELY (entry->ip != ip || entry->stamp != view->stamp))
    hl_rules_fill (rules, view, ip, entry);
  return entry->rule;
}

static inline const HlCfiRow *
hl_rules_get_row (const HlRules *rules, const HlRule *rule)
{
  return hl_column_at (&rules->rows, HlCfiRow *, rule->row);
}

/* Whether @return_address follows a direct call of the function that starts at @target. */
gboolean hl_code_view_follows_call (const HlCodeView *view, guint64 return_address, guint64 target);
