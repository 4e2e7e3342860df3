#include "symbols/rules.h"

#include "symbols/binary-private.h"

#define ADDRESS_BITS 40

void
hl_rules_clear (HlRules *rules)
{
  for (guint32 i = 0; i < rules->rows.length; i++)
    hl_cfi_row_free (hl_column_at (&rules->rows, HlCfiRow *, i));
  hl_column_clear (&rules->rows);
  hl_column_clear (&rules->rules);
  hl_id_map_clear (&rules->ids);
}

static guint
find_signal_context (const HlArch *arch, const HlElfFile *file, guint64 address)
{
  guint8 code[8];

  /* The address is that of either instruction, or one less as a return address. */
  for (guint64 back = 0; back <= 4 && arch->find_signal_context != NULL; back += 4)
    if (hl_elf_file_read (file, ((address + 1) & ~(guint64) 3) - back, code, sizeof code)
            == sizeof code
        && arch->find_signal_context (code) != 0)
      return arch->find_signal_context (code);
  return 0;
}

static HlRule
describe_code_without_cfi (const HlArch *arch, HlLocation location, const HlElfFile *file)
{
  guint64 vaddr = 0;
  const GElf_Shdr *stubs = hl_elf_file_offset_to_vaddr (file, location.address, &vaddr)
                               ? hl_elf_file_find_stub_section (file, vaddr)
                               : NULL;
  HlCodeExcerpt code = { 0 };
  HlSymbol symbol;

  if (stubs != NULL)
    {
      guint64 offset = vaddr - stubs->sh_addr;

      hl_elf_file_read (file, location.address - offset % 16, code.prologue, 16);
      return arch->describe_stub (code.prologue, offset);
    }
  if (hl_binary_starts_thread (location.binary, location.address))
    return (HlRule){ HL_RULE_OUTERMOST };
  hl_elf_file_read (file, location.address - 1, &code.byte_before, 1);
  hl_elf_file_read (file, location.address, code.instruction, sizeof code.instruction);
  if (!hl_binary_find_symbol (location.binary, location.address, &symbol))
    return arch->describe_function (&code);

  code.has_start = TRUE;
  code.offset = location.address - symbol.start;
  hl_elf_file_read (file, symbol.start, code.prologue,
                    MIN (sizeof code.prologue, symbol.end - symbol.start));

  HlRule rule = arch->describe_function (&code);

  if (rule.kind == HL_RULE_UNFRAMED || rule.kind == HL_RULE_FRAME_POINTER)
    rule.function_offset = (guint32) code.offset;
  return rule;
}

static HlRule
work_out (HlRules *rules, const HlArch *arch, HlLocation location)
{
  HlImage *image = location.binary->image;
  const HlElfFile *file = hl_image_get_layout (image);
  HlRule rule = { HL_RULE_NO_BINARY };
  HlCfiRow *row = NULL;

  if (file == NULL || file->machine != arch->machine)
    return rule;

  guint signal_context = find_signal_context (arch, file, location.address);

  if (signal_context != 0)
    row = hl_cfi_row_new_for_signal (arch, signal_context);
  else if (!hl_image_find_rule (image, location.address, &rule, &row)
           && (file = hl_image_get_file (image, NULL)) != NULL)
    rule = describe_code_without_cfi (arch, location, file);
  if (row == NULL)
    return rule;
  hl_column_append (&rules->rows, HlCfiRow *) = row;
  return (HlRule){ HL_RULE_ROW, .row = rules->rows.length - 1 };
}

static HlRule
find_by_location (HlRules *rules, const HlArch *arch, HlLocation location)
{
  if (location.binary->kind == HL_BINARY_JIT)
    return (HlRule){ HL_RULE_FRAME_POINTER };
  if (location.binary->image == NULL || location.address >> ADDRESS_BITS != 0)
    return (HlRule){ HL_RULE_UNMAPPED };

  guint64 key = (guint64) location.binary->id << ADDRESS_BITS | location.address;
  guint32 id = hl_id_map_lookup (&rules->ids, key);

  if (id != 0)
    return hl_column_at (&rules->rules, HlRule, id - 1);

  HlRule rule = work_out (rules, arch, location);

  if (rule.kind != HL_RULE_NO_BINARY) /* another process may yet lead to it */
    {
      hl_column_append (&rules->rules, HlRule) = rule;
      hl_id_map_intern (&rules->ids, key, rules->rules.length);
    }
  return rule;
}

void
hl_rules_fill (HlRules *rules, const HlCodeView *view, guint64 ip, HlRecentRule *entry)
{
  HlLocation location = hl_space_resolve (view->space, ip, view->time_ns);

  *entry = (HlRecentRule){ ip, view->stamp, find_by_location (rules, view->arch, location) };
}

gboolean
hl_code_view_follows_call (const HlCodeView *view, guint64 return_address, guint64 target)
{
  HlLocation call = hl_space_resolve (view->space, return_address - 1, view->time_ns);
  g_autoptr (GBytes) code = hl_binary_read (call.binary, call.address - 7, call.address + 1);
  gint64 distance;

  return code != NULL && g_bytes_get_size (code) == 8
         && view->arch->decode_call (g_bytes_get_data (code, NULL), &distance)
         && return_address + (guint64) distance == target;
}
