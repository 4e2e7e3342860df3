/* Feeds a spool with the records that a live profile takes in, on the thread that reads. */
#pragma once

#include "store/spool.h"

typedef struct HlSpooler HlSpooler;
typedef void (*HlSpoolFullFunc) (gpointer data);

/* Borrows both. @full is called whenever the spool says that it can take no more. */
HlSpooler *hl_spooler_new (HlSpool *spool, HlReader *reader, HlSpoolFullFunc full, gpointer data);
/* Hands over what it still holds. */
void hl_spooler_free (HlSpooler *spooler);

/* An HlRecordTap whose data is the spooler. */
void hl_spooler_add (const HlRecord *record, gpointer data);
