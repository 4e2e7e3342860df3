/* The numbers of the perf.data format that the kernel's header does not have. */
#pragma once

#include <glib.h>

#define HL_PERF_MAGIC G_GUINT64_CONSTANT (0x32454c4946524550) /* "PERFILE2" */

enum
{
  HL_RECORD_ATTR = 64,
  HL_RECORD_FINISHED_ROUND = 68,
  HL_RECORD_EVENT_UPDATE = 78,
  HL_RECORD_FEATURE = 80,
  HL_RECORD_COMPRESSED = 81,
};

#define HL_EVENT_UPDATE_NAME 2

enum
{
  HL_FEATURE_TRACING_DATA = 1,
  HL_FEATURE_HOSTNAME = 3,
  HL_FEATURE_OSRELEASE = 4,
  HL_FEATURE_VERSION = 5,
  HL_FEATURE_ARCH = 6,
  HL_FEATURE_NRCPUS = 7,
  HL_FEATURE_CPUDESC = 8,
  HL_FEATURE_CMDLINE = 11,
  HL_FEATURE_EVENT_DESC = 12,
  HL_FEATURE_COMPRESSED = 27,
  HL_FEATURE_NAMES = 200, /* Hotline's own: see store/README.md */
};

/* Hotline keeps a sample's HlStackEnd in bits of its misc field that the kernel leaves at zero. */
#define HL_MISC_STACK_END_SHIFT 8
#define HL_MISC_STACK_END_MASK (7 << HL_MISC_STACK_END_SHIFT)
