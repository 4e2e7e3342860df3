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
/* For other layers to hang their own data on; cleared with the binary. */
GData **hl_binary_get_datalist (HlBinary *binary);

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

/* ---- The file behind a binary ---- */

typedef enum
{
  HL_FILE_FOUND,
  HL_FILE_MISSING,
  HL_FILE_CHANGED,    /* its path holds another build, which is not used */
  HL_FILE_UNREADABLE, /* no permission, or not an ELF file */
  HL_FILE_NONE,       /* this kind of binary has no file */
} HlFileState;

typedef struct
{
  const char *path; /* where it was opened: the recorded path, a cached copy, below /proc... */
  guint64 size;
  gint64 mtime_ns;
  guint16 machine; /* EM_X86_64... */
} HlFileInfo;

/* Fills @info, which may be NULL, where the file is found; otherwise only its machine, with that of
 * the recording or 0. */
HlFileState hl_binary_query_file (HlBinary *binary, HlFileInfo *info);
/* The time of day after which an edit of its source is not in it; 0 where unknown, so that no
 * source passes as older. */
gint64 hl_binary_get_built_ns (HlBinary *binary);
/* Translated: why the binary has no names or code; NULL where nothing is wrong. */
char *hl_binary_dup_problem (HlBinary *binary);
/* The bytes from @start to @end, fewer where the file ends; NULL where there are none. It reads the
 * file that ran even after that was deleted, so 0 to the file's size makes a faithful copy. */
GBytes *hl_binary_read (HlBinary *binary, guint64 start, guint64 end);

/* Between the binary's own addresses and those that objdump shows. */
gboolean hl_binary_address_to_vaddr (HlBinary *binary, guint64 address, guint64 *elf_vaddr);
gboolean hl_binary_vaddr_to_address (HlBinary *binary, guint64 elf_vaddr, guint64 *address);

/* In hex: the recorded one, else the file's; NULL without. */
const char *hl_binary_get_build_id (HlBinary *binary);
/* The name under which a copy is looked for in $XDG_CACHE_HOME/hotline/binaries: the build id, else
 * the file's identity; NULL where neither is known. A debug file is looked for as KEY.debug. */
const char *hl_binary_get_cache_key (HlBinary *binary);

/* Whether DWARF is at hand, in the file or apart; cheap, as it loads none of it. */
gboolean hl_binary_has_debug_info (HlBinary *binary);
/* The separate debug file in use, or NULL. */
const char *hl_binary_get_debug_path (HlBinary *binary);
/* Takes names and lines from the file at @path from now on, and raises the generation. Fails unless
 * that file has the binary's build id. */
gboolean hl_binary_set_debug_file (HlBinary *binary, const char *path, GError **error);
