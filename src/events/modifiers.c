#include "events/modifiers.h"

#include <glib/gi18n-lib.h>

#define MAX_PRECISION 3

static const char *const letters[] = { "u", "k", "h", "G", "H", "I", "p",
                                       "P", "D", "e", "W", "S", NULL };

static guint
count_letter (HlSpan modifiers, char letter)
{
  guint count = 0;

  for (int i = 0; i < modifiers.length; i++)
    count += modifiers.start[i] == letter;
  return count;
}

static gboolean
has_any (HlSpan modifiers, const char *wanted)
{
  for (; *wanted != '\0'; wanted++)
    if (count_letter (modifiers, *wanted) > 0)
      return TRUE;
  return FALSE;
}

gboolean
hl_modifiers_check (const HlParseContext *context, HlSpan modifiers)
{
  for (int i = 0; i < modifiers.length; i++)
    {
      const char *at = modifiers.start + i;
      const char letter[] = { *at, '\0' };
      guint earlier = count_letter ((HlSpan){ modifiers.start, i }, *at);

      if (!g_strv_contains (letters, letter))
        return hl_mistake_report (context, at, 1, letters,
                                  _ ("The modifiers are u, k, h, G, H, I, p, P, D, e, W and S."));
      if (*at == 'p' && earlier == MAX_PRECISION)
        return hl_mistake_report (context, at, 1, NULL, _ ("The highest precision is “ppp”."));
      if (*at != 'p' && earlier > 0)
        return hl_mistake_report (context, at, 1, NULL, _ ("The modifier “%c” is repeated."), *at);
    }
  return TRUE;
}

static void
apply_to_attr (HlSpan all, gboolean host_only_by_default, gboolean leads,
               struct perf_event_attr *attr)
{
  if (has_any (all, "ukh"))
    {
      attr->exclude_user = !has_any (all, "u");
      attr->exclude_kernel = !has_any (all, "k");
      attr->exclude_hv = !has_any (all, "h");
    }
  attr->exclude_guest = host_only_by_default;
  if (has_any (all, "GH"))
    {
      attr->exclude_guest = !has_any (all, "G");
      attr->exclude_host = !has_any (all, "H");
    }
  attr->exclude_idle = has_any (all, "I");
  attr->precise_ip = count_letter (all, 'p');
  attr->pinned = leads && has_any (all, "D");
  attr->exclusive = leads && has_any (all, "e");
}

gboolean
hl_modifiers_apply (const HlParseContext *context, HlSpan own, HlSpan group, gboolean leads,
                    HlEvent *event)
{
  g_autofree char *joined = g_strdup_printf ("%.*s%.*s", HL_SPAN_ARGS (own), HL_SPAN_ARGS (group));
  HlSpan all = { joined, own.length + group.length };

  if (count_letter (all, 'p') > MAX_PRECISION)
    return hl_mistake_report (context, HL_SPAN_PLACE (group), NULL,
                              _ ("The highest precision is “ppp”."));
  if (!leads && has_any (own, "De"))
    return hl_mistake_report (context, HL_SPAN_PLACE (own), NULL,
                              _ ("Only the first event of a group can have “D” or “e”."));

  event->weak = has_any (all, "W");
  event->max_precision = has_any (all, "P");
  event->sample_read = has_any (all, "S");
  event->levels_named = has_any (all, "ukh");

  /* As in perf, except that a PMU outside the cores refuses any exclusion, so gets none unasked. */
  gboolean host_only = own.length == 0 || has_any (all, "up");
  for (HlEventPart *part = event->parts; part < event->parts + event->n_parts; part++)
    apply_to_attr (all, host_only && (part->attr.type < PERF_TYPE_MAX || part->in_core), leads,
                   &part->attr);
  return TRUE;
}
