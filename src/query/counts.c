#include "query/counts.h"

#include "base/text.h"
#include "events/event.h"
#include "events/name.h"

#include <glib/gi18n-lib.h>

#define CACHE_MISS_BIT (PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

typedef struct
{
  const HlCount *count;
  const HlEvent *event; /* NULL for a tracepoint that cannot be looked up */
  const char *filter;
} Counter;

typedef struct
{
  Counter *counters;
  guint n_counters;
  double seconds;
} Counters;

static void
row_clear (gpointer data)
{
  HlCountRow *row = data;

  g_free (row->value);
  g_free (row->rate);
  g_free (row->note);
}

/* Parses each text again, to learn which kind of event stands behind each name. */
static void
identify (Counters *all, const HlCaptureSpec *spec, HlEventSources *sources, GPtrArray *events)
{
  gboolean by_default = spec->events[0] == NULL;
  guint n_texts = by_default ? all->n_counters : g_strv_length (spec->events);
  Counter *counter = all->counters, *end = all->counters + all->n_counters;

  for (guint text = 0; text < n_texts; text++)
    {
      guint i = events->len;

      hl_events_parse (events, sources,
                       by_default ? all->counters[text].count->name : spec->events[text], NULL,
                       NULL);
      for (; i < events->len; i++)
        {
          const HlEvent *event = events->pdata[i];

          /* A pattern that only the helper could match has counters under other names. */
          while (!event->unresolved && counter < end
                 && !g_str_equal (counter->count->name, event->name))
            counter++;
          if (event->unresolved || counter == end)
            continue;
          counter->event = event;
          counter->filter = by_default ? "" : spec->filters[text];
          counter++;
        }
    }
}

static gboolean
is_event (const Counter *counter, guint32 type, guint64 config)
{
  return counter->event != NULL && counter->event->parts->attr.type == type
         && (counter->event->parts->attr.config & PERF_HW_EVENT_MASK) == config;
}

/* NULL for all of them. */
static const char *
get_only_cpus (const HlEvent *event)
{
  return event->n_parts == 1 ? event->parts->cpus : NULL;
}

/* A ratio means something only between counts of the same stretches of the same code. */
static gboolean
are_comparable (const Counter *a, const Counter *b)
{
  const HlEventPart *x = a->event->parts, *y = b->event->parts;

  return x->attr.exclude_user == y->attr.exclude_user
         && x->attr.exclude_kernel == y->attr.exclude_kernel
         && x->attr.exclude_host == y->attr.exclude_host
         && g_strcmp0 (get_only_cpus (a->event), get_only_cpus (b->event)) == 0
         && g_strcmp0 (a->filter, b->filter) == 0;
}

static gboolean
divide_by (const Counters *all, const Counter *counter, guint32 type, guint64 config, double *ratio)
{
  for (const Counter *other = all->counters; other < all->counters + all->n_counters; other++)
    if (is_event (other, type, config) && other->count->count > 0
        && are_comparable (counter, other))
      {
        *ratio = (double) counter->count->count / other->count->count;
        return TRUE;
      }
  return FALSE;
}

static gboolean
is_hardware_ratio (const Counters *all, const Counter *counter, guint64 part, guint64 whole,
                   double *ratio)
{
  return is_event (counter, PERF_TYPE_HARDWARE, part)
         && divide_by (all, counter, PERF_TYPE_HARDWARE, whole, ratio);
}

static char *
dup_ratio (const Counters *all, const Counter *counter)
{
  const struct perf_event_attr *attr = &counter->event->parts->attr;
  guint64 config = attr->config & PERF_HW_EVENT_MASK;
  double ratio;

#define IS_RATIO(part, whole)                                                                      \
  is_hardware_ratio (all, counter, PERF_COUNT_HW_##part, PERF_COUNT_HW_##whole, &ratio)

  if (hl_event_attr_is_clock (attr))
    return g_strdup_printf (_ ("%.2f CPUs in use"), counter->count->count / 1e9 / all->seconds);
  if (IS_RATIO (INSTRUCTIONS, CPU_CYCLES))
    return g_strdup_printf (_ ("%.2f per cycle"), ratio);
  if (IS_RATIO (BRANCH_MISSES, BRANCH_INSTRUCTIONS))
    return g_strdup_printf (_ ("%.2f%% of branches"), 100 * ratio);
  if (IS_RATIO (STALLED_CYCLES_FRONTEND, CPU_CYCLES)
      || IS_RATIO (STALLED_CYCLES_BACKEND, CPU_CYCLES))
    return g_strdup_printf (_ ("%.2f%% of cycles"), 100 * ratio);
  if (IS_RATIO (CACHE_MISSES, CACHE_REFERENCES)
      || (attr->type == PERF_TYPE_HW_CACHE && config & CACHE_MISS_BIT
          && divide_by (all, counter, PERF_TYPE_HW_CACHE, config & ~CACHE_MISS_BIT, &ratio)))
    return g_strdup_printf (_ ("%.2f%% of accesses"), 100 * ratio);
  if (is_event (counter, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES)
      && (divide_by (all, counter, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, &ratio)
          || divide_by (all, counter, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, &ratio)))
    return g_strdup_printf (_ ("%.2f GHz"), ratio);
  return NULL;
}

static char *
dup_amount (const Counter *counter, double count)
{
  const HlEvent *event = counter->event;

  if (event != NULL && hl_event_attr_is_clock (&event->parts->attr))
    return hl_text_format_duration (count);
  if (event != NULL && event->unit != NULL)
    return g_strdup_printf ("%.2f %s", count * event->scale, event->unit);
  if (count < 10 && count != (int) count)
    return g_strdup_printf ("%.2f", count);
  return hl_text_format_count (count);
}

static char *
dup_rate (const Counters *all, const Counter *counter)
{
  if (all->seconds <= 0)
    return g_strdup ("");

  char *ratio = counter->event != NULL ? dup_ratio (all, counter) : NULL;
  if (ratio != NULL)
    return ratio;

  g_autofree char *amount = dup_amount (counter, counter->count->count / all->seconds);
  return g_strdup_printf (_ ("%s per second"), amount);
}

static char *
dup_note (const HlCaptureSpec *spec, const Counter *counter)
{
  const HlCount *count = counter->count;
  gboolean filtered =
      spec->target == HL_TARGET_USER || (counter->filter != NULL && counter->filter[0] != '\0');

  if (count->scaled)
    return g_strdup_printf (_ ("scaled: counted %.1f%% of the time"),
                            100.0 * count->running_ns / MAX (count->enabled_ns, 1));
  if (filtered && counter->event != NULL
      && !hl_filter_sees_each_occurrence (&counter->event->parts->attr))
    return g_strdup (_ ("estimated: filtered by sampling"));
  return g_strdup ("");
}

static HlCountRow
make_row (const HlCaptureSpec *spec, const Counters *all, const Counter *counter)
{
  const HlCount *count = counter->count;

  if (!count->supported || (count->enabled_ns > 0 && count->running_ns == 0))
    return (HlCountRow){ count->name,
                         g_strdup (count->supported ? _ ("not counted") : _ ("not supported")),
                         g_strdup (""), g_strdup ("") };

  char *note = dup_note (spec, counter);
  return (HlCountRow){ count->name, dup_amount (counter, count->count), dup_rate (all, counter),
                       note, .exact = note[0] == '\0' };
}

GArray *
hl_count_rows_new (const HlCaptureSpec *spec, HlEventSources *sources, GArray *counts,
                   double seconds)
{
  g_autoptr (GPtrArray) events = hl_events_new ();
  g_autofree Counter *counters = g_new0 (Counter, counts->len);
  Counters all = { counters, counts->len, seconds };
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (HlCountRow));

  g_array_set_clear_func (rows, row_clear);
  for (guint i = 0; i < counts->len; i++)
    counters[i].count = &g_array_index (counts, HlCount, i);
  identify (&all, spec, sources, events);
  for (guint i = 0; i < counts->len; i++)
    {
      HlCountRow row = make_row (spec, &all, &counters[i]);

      g_array_append_val (rows, row);
    }
  return rows;
}
