/* What a recording says about itself. Plain values with interned strings, copied by assignment. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

typedef struct
{
  const char *name;
  struct perf_event_attr attr;
  guint64 n_samples, n_lost_samples;
} HlEventInfo;

#define HL_N_RECORD_TYPES 128

typedef struct
{
  /* NULL where the recording does not say. */
  const char *host, *kernel_release, *architecture, *cpu_description, *command_line, *recorder;
  guint32 n_cpus;

  guint64 n_records[HL_N_RECORD_TYPES]; /* by the type stored in the file */
  guint64 n_unknown_records, n_unknown_features;
  guint64 n_lost, n_throttled;
  guint64 n_aux_bytes;                     /* of hardware traces, which are passed over */
  guint64 first_sample_ns, last_sample_ns; /* both 0 where unknown */

  const char *damage; /* translated: what is missing from a cut or broken recording; else NULL */
} HlRecordingInfo;
