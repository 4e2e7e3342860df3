#include "profile/carried.h"

typedef struct
{
  HlSpace *space;
  guint64 time_ns;
} Target;

void
hl_carried_clear (HlCarried *carried)
{
  g_clear_pointer (&carried->symbols, hl_carried_symbols_free);
}

static void
add_symbol (guint64 ip, guint64 size, const char *name, gpointer data)
{
  const Target *target = data;
  HlLocation start = hl_space_resolve (target->space, ip, target->time_ns);
  HlSymbol symbol = { start.address, start.address + MIN (size, ~start.address), name };

  if (hl_binary_get_kind (start.binary) != HL_BINARY_UNKNOWN)
    hl_binary_add_known_symbol (start.binary, &symbol);
}

void
hl_carried_add_map (HlCarried *carried, HlReader *reader, HlBinaries *binaries, HlSpaces *spaces,
                    const HlRecord *record)
{
  if (!carried->has_kallsyms && hl_reader_get_kallsyms (reader) != NULL)
    {
      hl_binaries_set_kallsyms (binaries, hl_reader_get_kallsyms (reader));
      carried->has_kallsyms = TRUE;
    }
  if (!carried->looked)
    carried->symbols = hl_carried_symbols_new (reader);
  carried->looked = TRUE;
  if (carried->symbols == NULL)
    return;

  gboolean in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
  Target target = {
    in_kernel ? hl_spaces_get_kernel (spaces) : hl_spaces_get_process (spaces, record->map.pid),
    record->time_ns,
  };
  hl_carried_symbols_take (carried->symbols, &record->map, add_symbol, &target);
}
