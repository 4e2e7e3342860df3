#include "events/mistake.h"

#include "base/text.h"

#include <glib/gi18n-lib.h>

#define MAX_COMPARED_BYTES 96
#define MAX_QUOTED_CHARACTERS 200

typedef HlMistake HlEventErrorPrivate;

static void
hl_event_error_private_init (HlMistake *mistake)
{
  *mistake = (HlMistake){ 0 };
}

static void
hl_event_error_private_copy (const HlMistake *from, HlMistake *to)
{
  *to = *from;
  to->text = g_strdup (from->text);
  to->reason = g_strdup (from->reason);
  to->suggestion = g_strdup (from->suggestion);
}

static void
hl_event_error_private_clear (HlMistake *mistake)
{
  g_free (mistake->text);
  g_free (mistake->reason);
  g_free (mistake->suggestion);
}

G_DEFINE_EXTENDED_ERROR (HlEventError, hl_event_error)

const HlMistake *
hl_mistake_from_error (const GError *error)
{
  if (error == NULL || error->domain != HL_EVENT_ERROR)
    return NULL;

  /* An error that came over D-Bus has only its message. */
  const HlMistake *mistake = hl_event_error_get_private (error);
  return mistake->text != NULL ? mistake : NULL;
}

/* Edits needed, where swapping two neighbours is one edit and case is ignored. */
static guint
edit_distance (const char *a, gsize a_length, const char *b, gsize b_length)
{
  guint8 cost[MAX_COMPARED_BYTES + 1][MAX_COMPARED_BYTES + 1];

  a_length = MIN (a_length, MAX_COMPARED_BYTES);
  b_length = MIN (b_length, MAX_COMPARED_BYTES);
  for (gsize j = 0; j <= b_length; j++)
    cost[0][j] = j;
  for (gsize i = 1; i <= a_length; i++)
    {
      cost[i][0] = i;
      for (gsize j = 1; j <= b_length; j++)
        {
          gboolean differs = g_ascii_tolower (a[i - 1]) != g_ascii_tolower (b[j - 1]);
          int best = MIN (MIN (cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);

          if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
            best = MIN (best, cost[i - 2][j - 2] + 1);
          cost[i][j] = best;
        }
    }
  return cost[a_length][b_length];
}

gboolean
hl_mistake_is_slip (const char *word, gsize length, const char *valid_word)
{
  return edit_distance (word, length, valid_word, strlen (valid_word)) <= length / 4;
}

static const char *
nearest_word (const char *word, gsize length, const char *const *valid_words)
{
  g_autofree char *typed = g_strndup (word, length);
  const char *nearest = NULL;
  guint lowest = G_MAXUINT;

  for (; valid_words != NULL && *valid_words != NULL; valid_words++)
    {
      guint score = 4 * edit_distance (word, length, *valid_words, strlen (*valid_words));

      /* Leaving out a whole part, as in "sched_switch", is likelier than many slips. */
      if (length >= 3 && strstr (*valid_words, typed) != NULL)
        score = 4 + score / 16;
      if (score < lowest)
        {
          lowest = score;
          nearest = *valid_words;
        }
    }
  return nearest;
}

static char *
dup_quotable (const char *text)
{
  g_autofree char *printable = hl_text_dup_printable (text, -1);

  if (g_utf8_strlen (printable, -1) <= MAX_QUOTED_CHARACTERS)
    return g_steal_pointer (&printable);
  *g_utf8_offset_to_pointer (printable, MAX_QUOTED_CHARACTERS) = '\0';
  return g_strconcat (printable, "…", NULL);
}

static char *
dup_message (const HlParseContext *context, const HlMistake *mistake)
{
  g_autofree char *text = dup_quotable (mistake->text);
  g_autofree char *event = dup_quotable (context->event != NULL ? context->event : "");
  g_autofree char *before = hl_text_dup_printable (mistake->text, mistake->offset);
  glong column = g_utf8_strlen (before, -1) + 1;
  GString *message = g_string_new (NULL);

  if (context->code == HL_EVENT_ERROR_EVENT)
    g_string_printf (message, _ ("In the event “%s”, at column %ld:"), text, column);
  else if (context->event != NULL)
    g_string_printf (message, _ ("In the filter “%s” of %s, at column %ld:"), text, event, column);
  else
    g_string_printf (message, _ ("In the filter “%s”, at column %ld:"), text, column);
  g_string_append_printf (message, " %s", mistake->reason);
  if (mistake->suggestion != NULL)
    {
      g_string_append_c (message, ' ');
      g_string_append_printf (message, _ ("Did you mean “%s”?"), mistake->suggestion);
    }
  return g_string_free (message, FALSE);
}

gboolean
hl_mistake_report (const HlParseContext *context, const char *at, gsize length,
                   const char *const *valid_words, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *reason = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  HlMistake mistake = {
    .text = g_strdup (context->text),
    .offset = at - context->text,
    .length = length,
    .reason = dup_quotable (reason),
    .suggestion = g_strdup (nearest_word (at, length, valid_words)),
  };
  g_autofree char *message = dup_message (context, &mistake);
  GError *error = g_error_new_literal (HL_EVENT_ERROR, context->code, message);

  *hl_event_error_get_private (error) = mistake;
  g_propagate_error (context->error, error);
  return FALSE;
}
