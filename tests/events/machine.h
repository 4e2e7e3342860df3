/* Machines that exist only as sysfs and tracefs trees. */
#pragma once

#include "events/event.h"

/* With a PMU "cpu", or with two core types; either has uncore PMUs and a few tracepoints. */
HlEventSources *machine_new (gboolean hybrid);

/* Fails the test on a mistake. */
GPtrArray *machine_parse (HlEventSources *machine, const char *text, const char *filter);

typedef struct
{
  const char *event, *filter;
  gsize offset;
  const char *suggestion;
} Refusal;

void machine_assert_refuses (HlEventSources *machine, const Refusal *refusal);
