/* The ELF files of one binary and all that is loaded from them, each part on first use and under a
 * lock of its own, so that unwinding never waits for debug info. Addresses are file offsets. */
#pragma once

#include "symbols/cfi.h"
#include "symbols/locate.h"

typedef struct HlImage HlImage;

/* The strings of @provenance are interned. @machine holds an atomic pointer, and outlives the
 * image. */
HlImage *hl_image_new (const HlProvenance *provenance, const HlMachine **machine);
void hl_image_free (HlImage *image);

/* With whatever the file, if it has been opened, added to it. */
HlProvenance hl_image_get_provenance (HlImage *image);

/* Tells of a running process that maps it, through which a fleeting file is opened at once.
 * Returns TRUE if that finds a file which had been given up. */
gboolean hl_image_note_mapping (HlImage *image, const HlProvenance *mapping);

/* Both lend a file that is fit to be read from, or return NULL. @state may be NULL. */
HlElfFile *hl_image_get_file (HlImage *image, HlFileState *state);
HlElfFile *hl_image_get_debug_file (HlImage *image);
/* Takes @file. */
void hl_image_set_debug_file (HlImage *image, HlElfFile *file);

/* Whether the file that was opened had other contents by the time of @mapping. */
gboolean hl_image_was_rewritten_before (HlImage *image, const HlProvenance *mapping);

/* The file for its headers alone, which stay true even after it was overwritten. */
const HlElfFile *hl_image_get_layout (HlImage *image);

void hl_image_load_symbols (HlImage *image);
gboolean hl_image_find_symbol (HlImage *image, guint64 address, HlSymbol *symbol);
gboolean hl_image_find_line (HlImage *image, guint64 address, HlSourceFrame *frame);
void hl_image_find_source (HlImage *image, guint64 address, GArray *frames);
gboolean hl_image_find_rule (HlImage *image, guint64 address, HlRule *rule, HlCfiRow **row);
