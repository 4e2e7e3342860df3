#include "symbols/demangle.h"

#include "base/text.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

/* The demanglers use stack in proportion to their input, and back-references let a short name
 * stand for gigabytes. Names beyond these bounds stay mangled. */
#define MAX_MANGLED_LENGTH 8192
#define MAX_DEMANGLED_LENGTH (128 * 1024)

typedef struct
{
  GString *text;
  jmp_buf too_long;
} Output;

static void
append_piece (const char *piece, size_t length, void *data)
{
  Output *output = data;

  if (output->text->len + length > MAX_DEMANGLED_LENGTH)
    longjmp (output->too_long, 1);
  g_string_append_len (output->text, piece, (gssize) length);
}

static gboolean
demangle_into (GString *text, const char *name, int options)
{
  Output output = { text };

  if (setjmp (output.too_long) != 0)
    return FALSE;
  /* Rust goes first, because its older mangling is also valid C++. */
  if (rust_demangle_callback (name, options, append_piece, &output))
    return TRUE;
  g_string_truncate (text, 0);
  return cplus_demangle_v3_callback (name, options | DMGL_NO_RECURSE_LIMIT, append_piece, &output);
}

/* The length of "operator<<" and its like at @text, whose brackets nest nothing; else 0. */
static gsize
measure_operator (const char *text)
{
  static const char *const signs[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>",
                                       "<=",  ">=",  "->",  "<",   ">" };
  const gsize keyword = strlen ("operator");

  if (*text != 'o' || !g_str_has_prefix (text, "operator"))
    return 0;
  for (gsize i = 0; i < G_N_ELEMENTS (signs); i++)
    if (g_str_has_prefix (text + keyword, signs[i]))
      return keyword + strlen (signs[i]);
  return 0;
}

/* A bracket that opens a name, as in Rust's <T as Trait>::f, is the name and is kept. */
static char *
dup_without_template_arguments (const char *name)
{
  GString *text = g_string_new (NULL);
  guint depth = 0;

  for (const char *p = name; *p != '\0';)
    {
      gsize length = g_str_has_prefix (p, "->") ? 2 : MAX (measure_operator (p), 1);
      gboolean opens_name = p == name || p[-1] == '<' || g_str_has_prefix (p, "<impl ");

      if (depth == 0)
        g_string_append_len (text, p, (gssize) length);
      if (*p == '<' && (depth > 0 || !opens_name))
        depth++;
      else if (*p == '>' && depth > 0 && --depth == 0)
        g_string_append (text, "…>");
      p += length;
    }
  if (depth > 0)
    g_string_assign (text, name);
  return g_string_free (text, FALSE);
}

char *
hl_demangle (const char *name, HlNameStyle style)
{
  gsize length = strcspn (name, "@"); /* a version or "@plt" follows */

  if (name[0] != '_' || length > MAX_MANGLED_LENGTH)
    return hl_text_dup_printable (name, -1);

  g_autofree char *mangled = g_strndup (name, length);
  g_autoptr (GString) text = g_string_new (NULL);

  if (!demangle_into (text, mangled, style == HL_NAME_FULL ? DMGL_PARAMS | DMGL_ANSI : 0))
    return hl_text_dup_printable (name, -1);
  g_string_append (text, name + length);

  g_autofree char *printable = hl_text_dup_printable (text->str, -1);

  return style == HL_NAME_SHORT ? dup_without_template_arguments (printable)
                                : g_steal_pointer (&printable);
}
