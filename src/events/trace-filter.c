#include "events/trace-filter.h"

#include "events/span.h"

#include <glib/gi18n-lib.h>

#define MAX_STRING_BYTES 255

typedef enum
{
  FIELD_UNKNOWN, /* there is no format to look in */
  FIELD_UNSIGNED,
  FIELD_SIGNED,
  FIELD_STRING,
  FIELD_CPUS,
} FieldKind;

typedef struct
{
  GPtrArray *names; /* ends in NULL */
  GArray *kinds;
} Fields;

static void
fields_clear (Fields *fields)
{
  g_clear_pointer (&fields->names, g_ptr_array_unref);
  g_clear_pointer (&fields->kinds, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fields, fields_clear)

static void
add_field (Fields *fields, char *name, FieldKind kind)
{
  g_ptr_array_add (fields->names, name);
  g_array_append_val (fields->kinds, kind);
}

/* From lines like "field:char prev_comm[16]; offset:8; size:16; signed:0;". */
static Fields
read_fields (const char *format)
{
  Fields fields = { g_ptr_array_new_null_terminated (8, g_free, TRUE),
                    g_array_new (FALSE, FALSE, sizeof (FieldKind)) };
  g_autoptr (GRegex) line = g_regex_new ("^\\s*field:([^;\n]*?(\\w+)(?:\\[[^]]*\\])?);.*signed:(.)",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (line, format, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *declaration = g_match_info_fetch (match, 1);
      g_autofree char *sign = g_match_info_fetch (match, 3);
      FieldKind kind = sign[0] == '1' ? FIELD_SIGNED : FIELD_UNSIGNED;

      if (strstr (declaration, "cpumask_t") != NULL)
        kind = FIELD_CPUS;
      else if (strstr (declaration, "char") != NULL && strpbrk (declaration, "[*") != NULL)
        kind = strstr (declaration, "*const *") == NULL ? FIELD_STRING : kind;
      add_field (&fields, g_match_info_fetch (match, 2), kind);
    }
  return fields;
}

GStrv
hl_trace_format_dup_fields (const char *format)
{
  g_auto (Fields) fields = read_fields (format);
  g_autoptr (GStrvBuilder) own = g_strv_builder_new ();

  for (char **name = (char **) fields.names->pdata; *name != NULL; name++)
    if (!g_str_has_prefix (*name, "common_") && !g_str_has_prefix (*name, "__"))
      g_strv_builder_add (own, *name);
  return g_strv_builder_end (own);
}

static gboolean
check_field (const HlParseContext *context, const Fields *fields, const char **cursor,
             FieldKind *kind)
{
  HlSpan name = hl_scan_run (cursor, HL_WORD_CHARACTERS);

  *kind = FIELD_UNKNOWN;
  if (name.length == 0)
    return hl_mistake_report (context, name.start, 0, NULL, _ ("A field’s name must come here."));
  if (fields->names == NULL)
    return TRUE;
  for (guint i = 0; i < fields->names->len; i++)
    if (hl_span_equal (name, fields->names->pdata[i]))
      {
        *kind = g_array_index (fields->kinds, FieldKind, i);
        return TRUE;
      }
  return hl_mistake_report (context, HL_SPAN_PLACE (name), (const char **) fields->names->pdata,
                            _ ("The tracepoint has no field “%.*s”."), HL_SPAN_ARGS (name));
}

static gboolean
check_operator (const HlParseContext *context, const char **cursor, FieldKind kind)
{
  static const char *const for_any[] = { "==", "!=", "<", "<=", ">", ">=", "&", "~", NULL };
  static const char *const for_numbers[] = { "==", "!=", "<", "<=", ">", ">=", "&", NULL };
  static const char *const for_strings[] = { "==", "!=", "~", NULL };
  const char *const *valid = kind == FIELD_UNKNOWN  ? for_any
                             : kind == FIELD_STRING ? for_strings
                                                    : for_numbers;
  HlSpan word = hl_scan_run (cursor, HL_OPERATOR_CHARACTERS);
  g_autofree char *typed = hl_span_dup (word);

  if (g_strv_contains (valid, typed))
    return TRUE;

  g_autofree char *list = g_strjoinv (" ", (GStrv) valid);
  return hl_mistake_report (context, HL_SPAN_PLACE (word), word.length > 0 ? valid : NULL,
                            _ ("One of these operators must come here: %s."), list);
}

/* Moves @cursor to just after the @close that matches the character at @start. */
static gboolean
check_enclosed (const HlParseContext *context, const char **cursor, const char *start, char close)
{
  const char *end = strchr (start + 1, close);

  if (end == NULL)
    return hl_mistake_report (context, start + strlen (start), 0, NULL,
                              _ ("The closing “%c” is missing."), close);
  if (end - start - 1 > MAX_STRING_BYTES)
    return hl_mistake_report (context, start, end + 1 - start, NULL,
                              _ ("The text is longer than the limit of %d bytes."),
                              MAX_STRING_BYTES);
  *cursor = end + 1;
  return TRUE;
}

/* As in C, which is how the kernel reads it. */
static gboolean
is_number (const char *text, FieldKind kind)
{
  char *end;

  if (!g_ascii_isdigit (text[text[0] == '-' && kind != FIELD_UNSIGNED]))
    return FALSE;
  errno = 0;
  if (kind == FIELD_SIGNED || text[0] == '-')
    g_ascii_strtoll (text, &end, 0);
  else
    g_ascii_strtoull (text, &end, 0);
  return errno == 0 && *end == '\0';
}

static gboolean
check_value (const HlParseContext *context, const char **cursor, FieldKind kind)
{
  gboolean may_be_string = kind == FIELD_STRING || kind == FIELD_UNKNOWN;

  if (kind != FIELD_STRING && hl_scan_token (cursor, "CPUS{"))
    return check_enclosed (context, cursor, *cursor - 1, '}');

  HlSpan word = hl_scan_run (cursor, HL_WORD_CHARACTERS "-*?./");
  g_autofree char *typed = hl_span_dup (word);

  if (word.length == 0 && may_be_string && (**cursor == '"' || **cursor == '\''))
    return check_enclosed (context, cursor, *cursor, **cursor);
  if (kind != FIELD_STRING && is_number (typed, kind))
    return TRUE;
  if (may_be_string)
    {
      g_autofree char *quoted = g_strdup_printf ("\"%s\"", typed);

      return hl_mistake_report (context, HL_SPAN_PLACE (word),
                                (const char *const[]){ word.length > 0 ? quoted : NULL, NULL },
                                kind == FIELD_STRING
                                    ? _ ("This field takes text in quotes.")
                                    : _ ("A number or text in quotes must come here."));
    }
  return hl_mistake_report (context, HL_SPAN_PLACE (word), NULL,
                            kind == FIELD_UNSIGNED ? _ ("This field takes a number without a sign.")
                                                   : _ ("This field takes a number."));
}

static gboolean
check_predicate (const HlParseContext *context, const Fields *fields, const char **cursor)
{
  FieldKind kind;

  if (!check_field (context, fields, cursor, &kind))
    return FALSE;
  if (hl_scan_token (cursor, ".function"))
    return check_operator (context, cursor, kind)
           && (hl_scan_run (cursor, HL_WORD_CHARACTERS ".").length > 0
               || hl_mistake_report (context, *cursor, 0, NULL,
                                     _ ("The name of a kernel function must come here.")));
  hl_scan_token (cursor, ".ustring");
  return check_operator (context, cursor, kind) && check_value (context, cursor, kind);
}

static gboolean
report_joint (const HlParseContext *context, const char *cursor)
{
  if (*cursor == ')')
    return hl_mistake_report (context, cursor, 1, NULL, _ ("This “)” closes nothing."));

  HlSpan word = hl_scan_run (&cursor, HL_WORD_CHARACTERS "&|,");
  gboolean means_or = hl_span_equal (word, "|") || hl_span_equal (word, "or");
  return hl_mistake_report (context, HL_SPAN_PLACE (word),
                            (const char *const[]){ means_or ? "||" : "&&", NULL },
                            _ ("Join a tracepoint’s comparisons with “&&” or “||”."));
}

gboolean
hl_trace_filter_check (const HlParseContext *context, const char *format)
{
  g_auto (Fields) fields = { 0 };
  const char *cursor = context->text;
  guint depth = 0;

  if (format != NULL)
    {
      fields = read_fields (format);
      add_field (&fields, g_strdup ("comm"), FIELD_STRING);
      add_field (&fields, g_strdup ("COMM"), FIELD_STRING);
      add_field (&fields, g_strdup ("cpu"), FIELD_SIGNED);
      add_field (&fields, g_strdup ("CPU"), FIELD_SIGNED);
      add_field (&fields, g_strdup ("common_cpu"), FIELD_SIGNED);
    }
  do
    {
      while (hl_scan_token (&cursor, "(") || hl_scan_token (&cursor, "!"))
        depth += cursor[-1] == '(';
      if (!check_predicate (context, &fields, &cursor))
        return FALSE;
      while (depth > 0 && hl_scan_token (&cursor, ")"))
        depth--;
    }
  while (hl_scan_token (&cursor, "&&") || hl_scan_token (&cursor, "||"));

  if (*cursor != '\0')
    return report_joint (context, cursor);
  return depth == 0
         || hl_mistake_report (context, cursor, 0, NULL, _ ("The closing “%c” is missing."), ')');
}
