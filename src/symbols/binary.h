/* One piece of code that was mapped somewhere, however many processes mapped it.
 *
 * An `address` here is always the binary's own: a file offset for ELF files, and whatever
 * hl_space_resolve() chose for the other kinds. Nothing is opened until a question needs it.
 * Any thread may ask; what is returned lives as long as the HlBinaries. */
#pragma once

#include <glib.h>

typedef struct HlBinary HlBinary;

typedef enum
{
  HL_BINARY_UNKNOWN, /* the one binary that holds every unmapped address */
  HL_BINARY_FILE,
  HL_BINARY_VDSO,
  HL_BINARY_JIT,
  HL_BINARY_KERNEL, /* the kernel, its modules and BPF programs */
} HlBinaryKind;

typedef struct
{
  guint64 start, end;
  const char *name; /* as stored, so mangled and untrusted; NULL where only the bounds are known */
} HlSymbol;

/* One level of the source position of an instruction. */
typedef struct
{
  const char *function; /* the inlined function, mangled where possible; NULL for the symbol */
  const char *file;     /* interned; absolute where the debug info allows; NULL where unknown */
  guint32 line;
} HlSourceFrame;

/* Dense, from 0, in order of first appearance. */
guint32 hl_binary_get_id (const HlBinary *binary);
HlBinaryKind hl_binary_get_kind (const HlBinary *binary);
/* As perf shows it; printable and interned. */
const char *hl_binary_get_name (const HlBinary *binary);
const char *hl_binary_get_path (const HlBinary *binary);
/* Whether it came with the system (the kernel, /usr, a runtime) rather than from the user. */
gboolean hl_binary_is_system (const HlBinary *binary);

/* Loads the symbol table now, so that a spare thread can pay for it. */
void hl_binary_preload_symbols (HlBinary *binary);
gboolean hl_binary_find_symbol (HlBinary *binary, guint64 address, HlSymbol *symbol);

/* Appends to @frames the inlined functions at @address, innermost first, then the symbol's own
 * level. The first has the instruction's line, each other the line of the inlined call. Appends
 * nothing without debug info. */
void hl_binary_find_source (HlBinary *binary, guint64 address, GArray *frames);
/* Only the instruction's own line, which is much cheaper. */
gboolean hl_binary_find_line (HlBinary *binary, guint64 address, HlSourceFrame *frame);

/* Whether a frame-pointer chain that ends at @address has reached the start of its thread. */
gboolean hl_binary_starts_thread (HlBinary *binary, guint64 address);

/* Names that a recording carries. They win over anything on disk. Strings are copied. */
void hl_binary_add_known_symbol (HlBinary *binary, const HlSymbol *symbol);
void hl_binary_add_known_source (HlBinary *binary, guint64 address, const HlSourceFrame *frames,
                                 guint n_frames);
