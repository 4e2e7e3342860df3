/* What sysfs says about the performance monitoring units. Names may be any text. */
#pragma once

#include "events/sources.h"

#include <linux/perf_event.h>

/* A file of the PMU, in @folder unless that is NULL, without its final newline; or NULL. */
char *hl_pmu_dup_file (HlEventSources *sources, const char *pmu, const char *folder,
                       const char *name);

/* Sorted, and empty where there are none. */
GStrv hl_pmus_dup_names (HlEventSources *sources);
GStrv hl_pmu_dup_aliases (HlEventSources *sources, const char *pmu);
GStrv hl_pmu_dup_terms (HlEventSources *sources, const char *pmu);

/* The PMU called @name, or else its numbered copies: "imc" finds uncore_imc_0 and uncore_imc_1. */
GStrv hl_pmus_dup_matching (HlEventSources *sources, const char *name);
GStrv hl_pmus_dup_with_alias (HlEventSources *sources, const char *alias);
/* One for each core type of a hybrid CPU; none on any other. */
GStrv hl_pmus_dup_hybrid (HlEventSources *sources);

/* Whether the processor has counters that the kernel can use. */
gboolean hl_pmus_have_core (HlEventSources *sources);

typedef enum
{
  HL_FORMAT_APPLIED,
  HL_FORMAT_VALUE_TOO_BIG,
  HL_FORMAT_UNUSABLE,
} HlFormatResult;

/* Spreads @value, lowest bit first, over the bits that a @format like "config:0-7,32-35" lists. */
HlFormatResult hl_pmu_format_apply (const char *format, guint64 value,
                                    struct perf_event_attr *attr);
