/* perf's sample-filter grammar: comparisons, joined by "||" into clauses that must all hold. */
#pragma once

#include "events/filter.h"
#include "events/mistake.h"

typedef enum
{
  HL_OP_EQUAL,
  HL_OP_NOT_EQUAL,
  HL_OP_LESS,
  HL_OP_AT_MOST,
  HL_OP_GREATER,
  HL_OP_AT_LEAST,
  HL_OP_ANY_BIT,
} HlOperator;

/* Where a BPF program finds a term. */
typedef enum
{
  HL_SOURCE_NONE,
  HL_SOURCE_IP,
  HL_SOURCE_ADDR,
  HL_SOURCE_PERIOD,
  HL_SOURCE_PID,
  HL_SOURCE_TID,
  HL_SOURCE_CPU,
  HL_SOURCE_TIME,
  HL_SOURCE_UID,
  HL_SOURCE_GID,
} HlTermSource;

typedef struct
{
  const char *name;
  guint64 value;
} HlNamedValue;

typedef struct
{
  const char *name;
  guint64 sample_type; /* 0 where no sample carries it */
  gsize offset;        /* in HlFilterSample */
  guint8 shift, width; /* its bits there; a width of 0 means all */
  HlTermSource source;
  const HlNamedValue *values;
} HlFilterTerm;

typedef struct
{
  const HlFilterTerm *term;
  HlOperator op;
  guint64 value;
  gsize offset;         /* of the term in the text */
  gboolean ends_clause; /* no "||" follows */
  gboolean in_kernel;   /* its clause has uid or gid */
} HlComparison;

/* Appends the HlComparisons in the context's text. */
gboolean hl_comparisons_parse (const HlParseContext *context, GArray *comparisons);

HlComparison hl_comparison_for_user (guint32 uid);

gboolean hl_comparison_holds (const HlComparison *comparison, const HlFilterSample *sample);
