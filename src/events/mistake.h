/* Errors in the text of an event or a filter. The message quotes the text and names the event, the
 * column and the nearest valid word; an editor gets the same in parts. */
#pragma once

#include <glib.h>

#define HL_EVENT_ERROR (hl_event_error_quark ())
GQuark hl_event_error_quark (void);

typedef enum
{
  HL_EVENT_ERROR_EVENT,  /* in an event's text */
  HL_EVENT_ERROR_FILTER, /* in a filter's text */
} HlEventError;

typedef struct
{
  char *text;           /* as typed */
  gsize offset, length; /* of the mistake, in bytes */
  char *reason;         /* one sentence, without the text or the place */
  char *suggestion;     /* what might stand there instead, or NULL */
} HlMistake;

/* NULL for an error of another domain. */
const HlMistake *hl_mistake_from_error (const GError *error);

/* Whether the @length bytes at @word are at most a typing slip away from @valid_word. */
gboolean hl_mistake_is_slip (const char *word, gsize length, const char *valid_word);

/* A text that is being parsed. */
typedef struct
{
  HlEventError code;
  const char *text;
  const char *event; /* a filter's event, or NULL */
  GError **error;
} HlParseContext;

/* Reports the @length bytes @at a place in the context's text, and returns FALSE. The suggestion is
 * the nearest of @valid_words, which may be NULL. */
gboolean hl_mistake_report (const HlParseContext *context, const char *at, gsize length,
                            const char *const *valid_words, const char *format, ...)
    G_GNUC_PRINTF (5, 6);
