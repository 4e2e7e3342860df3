/* Knowing the outermost function of a thread, which frame pointers do not mark. */
#include "symbols/binary-private.h"

#include <string.h>

/* How long the code at a file's entry point is taken to be where nothing says. */
#define ENTRY_CODE_SIZE 128

static gboolean
is_one_of (const char *name, const char *const *names)
{
  for (gsize length = strcspn (name, "@"); *names != NULL; names++)
    if (strncmp (name, *names, length) == 0 && (*names)[length] == '\0')
      return TRUE;
  return FALSE;
}

static gboolean
has_outermost_name (const char *name)
{
  static const char *const names[] = {
    "_start",
    "_dl_start_user",
    "__libc_start_main",
    "__libc_start_call_main",
    "start_thread",
    "libc_start_main_stage2",
    "__libc_init",
    "__start_thread",
    "thread_start",
    "runtime.goexit",
    "runtime.goexit.abi0",
    "runtime.mstart.abi0",
    "runtime.clone.abi0",
    "runtime.rt0_go.abi0",
    NULL,
  };

  return is_one_of (name, names);
}

/* glibc does not export the callers of main() and of threads, but each lies right before the
 * function that it serves. */
static gboolean
precedes_glibc_starter (HlBinary *binary, const HlSymbol *symbol)
{
  static const char *const names[] = { "__libc_start_main", "pthread_create", NULL };
  HlSymbol next;

  if (!g_str_has_prefix (binary->name, "libc.so"))
    return FALSE;
  for (guint64 alignment = 4; alignment <= 64; alignment *= 2)
    if (hl_binary_find_symbol (binary, (symbol->end + alignment - 1) & ~(alignment - 1), &next))
      return next.name != NULL && is_one_of (next.name, names);
  return FALSE;
}

static gboolean
is_entry_code (HlBinary *binary, guint64 address)
{
  const HlElfFile *layout = hl_image_get_layout (binary->image);
  guint64 vaddr;

  return hl_binary_address_to_vaddr (binary, address, &vaddr) && layout->entry_vaddr != 0
         && vaddr - layout->entry_vaddr < ENTRY_CODE_SIZE && g_str_has_prefix (binary->name, "ld");
}

gboolean
hl_binary_starts_thread (HlBinary *binary, guint64 address)
{
  HlCfiRow *row = NULL;
  HlSymbol symbol;
  HlRule rule;

  if (binary->kind != HL_BINARY_FILE)
    return FALSE;

  gboolean has_symbol = hl_binary_find_symbol (binary, address, &symbol);

  if (has_symbol && symbol.name != NULL && has_outermost_name (symbol.name))
    return TRUE;
  if (has_symbol && symbol.name == NULL && precedes_glibc_starter (binary, &symbol))
    return TRUE;
  if (!hl_image_find_rule (binary->image, address, &rule, &row))
    return !has_symbol && is_entry_code (binary, address);
  g_clear_pointer (&row, hl_cfi_row_free);
  return rule.kind == HL_RULE_OUTERMOST;
}
