/* How a recording says when its threads left the CPU, and why.
 *
 * It has an event of this name, which samples every context switch and brings SWITCH records. The
 * recorder adds SWITCH records for thread 0, which the kernel never writes: a plain one says that
 * time has passed, and one that switches out says that watching stops, as in a pause. */
#pragma once

#include "perfdata/info.h"
#include "perfdata/record.h"

#define HL_OFF_CPU_EVENT_NAME "off-cpu"

static inline gboolean
hl_event_is_off_cpu (const HlEventInfo *event)
{
  return event->attr.type == PERF_TYPE_SOFTWARE
         && event->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES
         && g_strcmp0 (event->name, HL_OFF_CPU_EVENT_NAME) == 0;
}

static inline gboolean
hl_record_is_switch (const HlRecord *record)
{
  return record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;
}

static inline HlRecord
hl_record_new_heartbeat (guint64 time_ns, gboolean watching)
{
  return (HlRecord){ .type = PERF_RECORD_SWITCH,
                     .misc = watching ? 0 : PERF_RECORD_MISC_SWITCH_OUT,
                     .time_ns = time_ns };
}

static inline gboolean
hl_record_stops_watching (const HlRecord *record)
{
  return record->type == PERF_RECORD_SWITCH && record->tid == 0
         && (record->misc & PERF_RECORD_MISC_SWITCH_OUT) != 0;
}
