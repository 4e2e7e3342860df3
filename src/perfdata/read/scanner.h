/* The first pass over one series of records: counts them, expands the compressed ones, gives the
 * recorder's own to the header and queues the kernel's. */
#pragma once

#include "perfdata/read/expander.h"
#include "perfdata/read/header.h"
#include "perfdata/read/order.h"

/* Zeroed and given its header and order, it is ready for its framer to be fed. */
typedef struct
{
  HlHeader *header;
  HlOrder *order;
  HlFramer framer;
  HlExpander *expander;
  gboolean expanding, finished;
  guint64 last_time;
} HlScanner;

typedef enum
{
  HL_SCAN_PAUSED,
  HL_SCAN_FINISHED_ROUND,
  HL_SCAN_STARVED,
  HL_SCAN_BROKEN, /* the header has the damage */
  HL_SCAN_FAILED,
} HlScanResult;

void hl_scanner_clear (HlScanner *scanner);

/* Goes on for a megabyte or so. */
HlScanResult hl_scanner_step (HlScanner *scanner, GError **error);

/* There is no more input: notes whether it stopped short. Returns TRUE, once, if further steps can
 * get something out of the record that it stopped in. */
gboolean hl_scanner_finish (HlScanner *scanner);
