#include "symbols/debug-info.h"

#include "symbols/dwarf-sections.h"
#include "symbols/ranges.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NESTING 256

/* A unit, a function or an inlined call. */
typedef struct
{
  Dwarf_Die die;
  HlRanges children; /* of Scope */
  gboolean has_children;
  gboolean has_call;
  HlSourceFrame call; /* the inlined function, and the place that calls it */
} Scope;

typedef struct
{
  Dwarf_Die die; /* the skeleton, where the rest is in a .dwo file */
  Scope *scope;
  gboolean searched_functions;
  GHashTable *paths; /* by libdw's pointer to a file name */
} Unit;

struct HlDebugInfo
{
  Dwarf *dwarf, *shared_dwarf;
  HlElfFile *shared_file; /* what dwz moved out */
  HlRanges units;
  GPtrArray *all_units, *all_scopes, *buffers;
};

typedef enum
{
  FIND_FUNCTIONS,
  FIND_NESTED_FUNCTIONS, /* also those of lambdas and local classes, which costs a full walk */
  FIND_INLINED_CALLS,
} Search;

static void
unit_free (gpointer data)
{
  Unit *unit = data;

  g_clear_pointer (&unit->paths, g_hash_table_unref);
  g_free (unit);
}

static void
scope_free (gpointer data)
{
  Scope *scope = data;

  hl_ranges_clear (&scope->children);
  g_free (scope);
}

static Scope *
add_scope (HlDebugInfo *info, const Dwarf_Die *die)
{
  Scope *scope = g_new0 (Scope, 1);

  scope->die = *die;
  g_ptr_array_add (info->all_scopes, scope);
  return scope;
}

static void
add_ranges (HlRanges *ranges, Dwarf_Die *die, gconstpointer data)
{
  Dwarf_Addr base, start, end;

  /* Linkers point the ranges of discarded code at 0 or 1. */
  for (ptrdiff_t next = 0; (next = dwarf_ranges (die, next, &base, &start, &end)) > 0;)
    if (start > 1 && start < end)
      hl_ranges_add (ranges, start, end, data, 0);
}

static void
attach_shared_file (HlDebugInfo *info, const HlElfFile *file, const HlMachine *machine)
{
  const char *link;
  const void *id;
  ssize_t id_size = dwelf_dwarf_gnu_debugaltlink (info->dwarf, &link, &id);

  if (id_size <= 0)
    return;

  g_autofree char *build_id = hl_build_id_dup_hex (id, (gsize) id_size);

  info->shared_file = hl_locate_shared_debug_file (machine, file, link, build_id);
  if (info->shared_file != NULL)
    info->shared_dwarf = hl_dwarf_begin (info->shared_file->handles[HL_ELF_FOR_LINES],
                                         HL_DWARF_LINES, info->buffers);
  if (info->shared_dwarf != NULL)
    dwarf_setalt (info->dwarf, info->shared_dwarf);
}

/* .debug_aranges would be quicker, but clang leaves it out. */
static void
index_units (HlDebugInfo *info)
{
  Dwarf_Die die;

  for (Dwarf_CU *cu = NULL; dwarf_get_units (info->dwarf, cu, &cu, NULL, NULL, &die, NULL) == 0;)
    {
      Unit *unit = g_new0 (Unit, 1);

      unit->die = die;
      g_ptr_array_add (info->all_units, unit);
    }
  /* Backwards, because the linker keeps the first unit's copy of a function that several have. */
  for (guint i = info->all_units->len; i-- > 0;)
    {
      Unit *unit = info->all_units->pdata[i];

      if (unit->die.addr != NULL)
        add_ranges (&info->units, &unit->die, unit);
    }
}

HlDebugInfo *
hl_debug_info_new (HlElfFile *file, const HlMachine *machine)
{
  HlDebugInfo *info = g_new0 (HlDebugInfo, 1);

  info->all_units = g_ptr_array_new_with_free_func (unit_free);
  info->all_scopes = g_ptr_array_new_with_free_func (scope_free);
  info->buffers = g_ptr_array_new_with_free_func (g_free);
  if (file != NULL)
    info->dwarf = hl_dwarf_begin (file->handles[HL_ELF_FOR_LINES], HL_DWARF_LINES, info->buffers);
  if (info->dwarf != NULL)
    {
      attach_shared_file (info, file, machine);
      index_units (info);
    }
  return info;
}

void
hl_debug_info_free (HlDebugInfo *info)
{
  dwarf_end (info->dwarf);
  dwarf_end (info->shared_dwarf);
  g_clear_pointer (&info->shared_file, hl_elf_file_free);
  hl_ranges_clear (&info->units);
  g_ptr_array_unref (info->all_units);
  g_ptr_array_unref (info->all_scopes);
  g_ptr_array_unref (info->buffers);
  g_free (info);
}

gboolean
hl_debug_info_is_empty (const HlDebugInfo *info)
{
  return hl_ranges_get_count (&info->units) == 0;
}

/* ".." may cross a symbolic link, so only the file system can say where it leads. */
static char *
dup_tidy_path (const char *path)
{
  if (!g_path_is_absolute (path))
    return g_strdup (path);

  char *real = strstr (path, "/../") != NULL ? realpath (path, NULL) : NULL;

  return real != NULL ? real : g_canonicalize_filename (path, NULL);
}

static char *
dup_full_path (Unit *unit, const char *name)
{
  Dwarf_Attribute attribute;
  const char *folder = dwarf_formstring (dwarf_attr (&unit->die, DW_AT_comp_dir, &attribute));

  /* libdw has already put a relative compilation folder before the files that lie in it. */
  if (folder == NULL || g_path_is_absolute (name)
      || (g_str_has_prefix (name, folder) && name[strlen (folder)] == '/'))
    return dup_tidy_path (name);

  g_autofree char *joined = g_build_filename (folder, name, NULL);

  return dup_tidy_path (joined);
}

static const char *
intern_path (Unit *unit, const char *name)
{
  if (name == NULL)
    return NULL;
  if (unit->paths == NULL)
    unit->paths = g_hash_table_new (NULL, NULL);

  const char *path = g_hash_table_lookup (unit->paths, name);

  if (path == NULL)
    {
      g_autofree char *full = dup_full_path (unit, name);

      path = g_intern_string (full);
      g_hash_table_insert (unit->paths, (gpointer) name, (gpointer) path);
    }
  return path;
}

static Unit *
find_unit (HlDebugInfo *info, guint64 vaddr)
{
  const HlRange *range = hl_ranges_find (&info->units, vaddr);

  return range != NULL ? (Unit *) range->data : NULL;
}

static gboolean
find_line_in (Unit *unit, guint64 vaddr, HlSourceFrame *frame)
{
  Dwarf_Line *row = dwarf_getsrc_die (&unit->die, vaddr);
  int line;

  if (row == NULL || dwarf_lineno (row, &line) != 0)
    return FALSE;
  *frame =
      (HlSourceFrame){ NULL, intern_path (unit, dwarf_linesrc (row, NULL, NULL)), (guint32) line };
  return frame->file != NULL;
}

gboolean
hl_debug_info_find_line (HlDebugInfo *info, guint64 vaddr, HlSourceFrame *frame)
{
  Unit *unit = find_unit (info, vaddr);

  return unit != NULL && find_line_in (unit, vaddr, frame);
}

static gboolean
may_contain (int tag, Search search)
{
  switch (tag)
    {
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
      return TRUE;
    case DW_TAG_subprogram:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
      return search == FIND_NESTED_FUNCTIONS;
    default:
      return FALSE;
    }
}

static void
collect_scopes (HlDebugInfo *info, Dwarf_Die *parent, Search search, guint depth, HlRanges *found)
{
  int wanted = search == FIND_INLINED_CALLS ? DW_TAG_inlined_subroutine : DW_TAG_subprogram;
  Dwarf_Die die;

  if (depth == MAX_NESTING || dwarf_child (parent, &die) != 0)
    return;
  do
    {
      int tag = dwarf_tag (&die);

      if (tag == wanted
          && (dwarf_hasattr (&die, DW_AT_low_pc) || dwarf_hasattr (&die, DW_AT_ranges)))
        add_ranges (found, &die, add_scope (info, &die));
      if (may_contain (tag, search))
        collect_scopes (info, &die, search, depth + 1, found);
    }
  while (dwarf_siblingof (&die, &die) == 0);
}

static Scope *
find_child (HlDebugInfo *info, Scope *scope, Search search, guint64 vaddr)
{
  if (!scope->has_children)
    collect_scopes (info, &scope->die, search, 0, &scope->children);
  scope->has_children = TRUE;

  const HlRange *range = hl_ranges_find (&scope->children, vaddr);

  return range != NULL ? (Scope *) range->data : NULL;
}

static Scope *
find_function (HlDebugInfo *info, Unit *unit, guint64 vaddr)
{
  if (unit->scope == NULL)
    {
      Dwarf_Die split = { 0 };
      guint8 type = 0;

      dwarf_cu_info (unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
      unit->scope = add_scope (info, type == DW_UT_skeleton && split.addr ? &split : &unit->die);
    }

  Scope *function = find_child (info, unit->scope, FIND_FUNCTIONS, vaddr);

  if (function != NULL || unit->searched_functions)
    return function;
  unit->searched_functions = TRUE;
  unit->scope = add_scope (info, &unit->scope->die);
  return find_child (info, unit->scope, FIND_NESTED_FUNCTIONS, vaddr);
}

static const char *
get_function_name (Dwarf_Die *die)
{
  static const guint attributes[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name };
  Dwarf_Attribute attribute;
  const char *name = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (attributes) && name == NULL; i++)
    name = dwarf_formstring (dwarf_attr_integrate (die, attributes[i], &attribute));
  return name != NULL ? name : "??";
}

static const HlSourceFrame *
get_call (Unit *unit, Scope *scope)
{
  Dwarf_Attribute attribute;
  Dwarf_Files *files;
  Dwarf_Word number;

  if (scope->has_call)
    return &scope->call;
  scope->has_call = TRUE;
  scope->call.function = get_function_name (&scope->die);
  if (dwarf_formudata (dwarf_attr (&scope->die, DW_AT_call_line, &attribute), &number) == 0)
    scope->call.line = (guint32) number;
  if (dwarf_formudata (dwarf_attr (&scope->die, DW_AT_call_file, &attribute), &number) == 0
      && dwarf_getsrcfiles (&unit->die, &files, NULL) == 0)
    scope->call.file = intern_path (unit, dwarf_filesrc (files, number, NULL, NULL));
  return &scope->call;
}

void
hl_debug_info_find_source (HlDebugInfo *info, guint64 vaddr, GArray *frames)
{
  Unit *unit = find_unit (info, vaddr);
  Scope *calls[MAX_NESTING];
  guint depth = 0;
  HlSourceFrame frame;

  if (unit == NULL || !find_line_in (unit, vaddr, &frame))
    return;

  Scope *scope = find_function (info, unit, vaddr);

  while (scope != NULL && depth < MAX_NESTING
         && (scope = find_child (info, scope, FIND_INLINED_CALLS, vaddr)) != NULL)
    calls[depth++] = scope;
  while (depth > 0)
    {
      const HlSourceFrame *call = get_call (unit, calls[--depth]);

      frame.function = call->function;
      g_array_append_val (frames, frame);
      frame = (HlSourceFrame){ NULL, call->file, call->line };
    }
  g_array_append_val (frames, frame);
}
