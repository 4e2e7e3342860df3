#include "events/filter.h"

#include "events/filter-program.h"
#include "events/name.h"
#include "events/trace-filter.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <gio/gio.h>
#include <glib/gi18n-lib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* How often a filtered counter looks, where it cannot look at every occurrence. */
#define CLOCK_PERIOD_NS 250000
#define HARDWARE_PERIOD 100003

struct HlFilter
{
  char *text, *event;
  gboolean on_tracepoint;
  char *trace_text; /* for the kernel to parse, or NULL */
  GArray *comparisons;
  GHashTable *counted_cpus;                                   /* may hold -1, for all */
  struct perf_event_attr tracepoint;                          /* as it was before it was prepared */
  int program_fd, count_map_fd, output_map_fd, tracepoint_fd; /* made when first needed */
};

static HlFilter *
filter_new (const char *text, const char *event, gboolean on_tracepoint)
{
  HlFilter *filter = g_new0 (HlFilter, 1);

  filter->text = g_strdup (text);
  filter->event = g_strdup (event);
  filter->on_tracepoint = on_tracepoint;
  filter->comparisons = g_array_new (FALSE, FALSE, sizeof (HlComparison));
  filter->counted_cpus = g_hash_table_new (NULL, NULL);
  filter->program_fd = filter->count_map_fd = filter->output_map_fd = filter->tracepoint_fd = -1;
  return filter;
}

void
hl_filter_free (HlFilter *filter)
{
  int fds[] = { filter->tracepoint_fd, filter->program_fd, filter->count_map_fd,
                filter->output_map_fd };

  for (guint i = 0; i < G_N_ELEMENTS (fds); i++)
    if (fds[i] >= 0)
      close (fds[i]);
  g_free (filter->text);
  g_free (filter->event);
  g_free (filter->trace_text);
  g_array_unref (filter->comparisons);
  g_hash_table_unref (filter->counted_cpus);
  g_free (filter);
}

static gboolean
check_length (const HlParseContext *context)
{
  return strlen (context->text) <= HL_MAX_FILTER_TEXT
         || hl_mistake_report (context, context->text + HL_MAX_FILTER_TEXT, 0, NULL,
                               _ ("The text is longer than the limit of %d bytes."),
                               HL_MAX_FILTER_TEXT);
}

HlFilter *
hl_filter_new_for_samples (const char *text, const char *event, GError **error)
{
  HlParseContext context = { HL_EVENT_ERROR_FILTER, text, event, error };
  g_autoptr (HlFilter) filter = filter_new (text, event, FALSE);

  if (!check_length (&context) || !hl_comparisons_parse (&context, filter->comparisons))
    return NULL;
  return g_steal_pointer (&filter);
}

HlFilter *
hl_filter_new_for_tracepoint (const char *text, const char *event, const char *format,
                              GError **error)
{
  HlParseContext context = { HL_EVENT_ERROR_FILTER, text, event, error };

  if (!check_length (&context) || !hl_trace_filter_check (&context, format))
    return NULL;

  HlFilter *filter = filter_new (text, event, TRUE);
  filter->trace_text = g_strdup (text);
  return filter;
}

HlFilter *
hl_filter_add_user (HlFilter *filter, guint32 uid, const char *event, gboolean is_tracepoint)
{
  HlComparison comparison = hl_comparison_for_user (uid);

  if (filter == NULL)
    {
      g_autofree char *text = g_strdup_printf ("uid == %u", uid);

      filter = filter_new (text, event, is_tracepoint);
    }
  g_array_append_val (filter->comparisons, comparison);
  return filter;
}

static const HlComparison *
get_comparison (const HlFilter *filter, guint index)
{
  return &g_array_index (filter->comparisons, HlComparison, index);
}

static gboolean
report_term (const HlFilter *filter, const HlComparison *comparison, const char *reason,
             GError **error)
{
  HlParseContext context = { HL_EVENT_ERROR_FILTER, filter->text, filter->event, error };

  return hl_mistake_report (&context, filter->text + comparison->offset,
                            strlen (comparison->term->name), NULL, "%s", reason);
}

static gboolean
report_refusal (const HlFilter *filter, GError **error)
{
  int code = errno;

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
               _ ("The kernel refused the filter “%s” of %s: %s"), filter->text, filter->event,
               g_strerror (code));
  return FALSE;
}

gboolean
hl_filter_needs_bpf (const HlFilter *filter)
{
  for (guint i = 0; i < filter->comparisons->len; i++)
    if (get_comparison (filter, i)->in_kernel)
      return TRUE;
  return FALSE;
}

static gboolean
attach_program (HlFilter *filter, int event_fd, GError **error)
{
  HlProgramOptions options = { filter->on_tracepoint, filter->count_map_fd, filter->output_map_fd };

  if (filter->program_fd < 0)
    filter->program_fd = hl_filter_program_load (filter->comparisons, &options);
  if (filter->program_fd < 0 || ioctl (event_fd, PERF_EVENT_IOC_SET_BPF, filter->program_fd) != 0)
    return report_refusal (filter, error);
  return TRUE;
}

/* The program runs before the kernel looks at an event's own filter and modifiers. */
static gboolean
refuse_user_on_tracepoint (const HlFilter *filter, GError **error)
{
  g_set_error (error, HL_EVENT_ERROR, HL_EVENT_ERROR_FILTER,
               _ ("For one user’s processes, the tracepoint %s can have no filter and must include "
                  "the kernel. Choose processes or the whole system instead."),
               filter->event);
  return FALSE;
}

void
hl_filter_prepare_sampler (HlFilter *filter, struct perf_event_attr *attr)
{
  if (!filter->on_tracepoint || !hl_filter_needs_bpf (filter))
    return;
  filter->tracepoint = *attr;
  attr->type = PERF_TYPE_SOFTWARE;
  attr->config = PERF_COUNT_SW_BPF_OUTPUT;
  attr->freq = FALSE;
  attr->sample_period = 1;
  attr->sample_type &= ~(guint64) (PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW);
}

/* A tracepoint runs its programs once for all its events, so one that is never enabled will do. */
static gboolean
hook_tracepoint (HlFilter *filter, int cpu, GError **error)
{
  struct perf_event_attr hook = { PERF_TYPE_TRACEPOINT, sizeof hook, filter->tracepoint.config,
                                  .disabled = TRUE };

  if (filter->trace_text != NULL || filter->tracepoint.exclude_kernel)
    return refuse_user_on_tracepoint (filter, error);
  if (filter->tracepoint_fd >= 0)
    return TRUE;
  filter->tracepoint_fd = syscall (SYS_perf_event_open, &hook, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
  if (filter->tracepoint_fd < 0)
    return report_refusal (filter, error);
  return attach_program (filter, filter->tracepoint_fd, error);
}

static gboolean
attach_output (HlFilter *filter, int event_fd, int cpu, GError **error)
{
  if (filter->output_map_fd < 0)
    filter->output_map_fd = hl_filter_output_map_new ();
  if (filter->output_map_fd < 0
      || bpf_map_update_elem (filter->output_map_fd, &cpu, &event_fd, BPF_ANY) != 0)
    return report_refusal (filter, error);
  return hook_tracepoint (filter, cpu, error);
}

gboolean
hl_filter_attach (HlFilter *filter, int event_fd, int cpu, GError **error)
{
  if (hl_filter_needs_bpf (filter))
    return filter->on_tracepoint ? attach_output (filter, event_fd, cpu, error)
                                 : attach_program (filter, event_fd, error);
  return filter->trace_text == NULL
         || ioctl (event_fd, PERF_EVENT_IOC_SET_FILTER, filter->trace_text) == 0
         || report_refusal (filter, error);
}

guint64
hl_filter_get_sample_type (const HlFilter *filter)
{
  guint64 sample_type = 0;

  for (guint i = 0; i < filter->comparisons->len; i++)
    if (!get_comparison (filter, i)->in_kernel)
      sample_type |= get_comparison (filter, i)->term->sample_type;
  return sample_type;
}

gboolean
hl_filter_matches (const HlFilter *filter, const HlFilterSample *sample)
{
  gboolean holds = FALSE;

  for (guint i = 0; i < filter->comparisons->len; i++)
    {
      const HlComparison *comparison = get_comparison (filter, i);

      holds = holds || comparison->in_kernel || hl_comparison_holds (comparison, sample);
      if (comparison->ends_clause && !holds)
        return FALSE;
      holds &= !comparison->ends_clause;
    }
  return TRUE;
}

gboolean
hl_filter_check_recorded (const HlFilter *filter, guint64 sample_type, GError **error)
{
  /* Without a period of its own a sample has its event's; the identifier is the id. */
  sample_type |= PERF_SAMPLE_PERIOD | (sample_type & PERF_SAMPLE_ID ? PERF_SAMPLE_IDENTIFIER : 0);
  for (guint i = 0; i < filter->comparisons->len; i++)
    if (!(get_comparison (filter, i)->term->sample_type & sample_type))
      return report_term (filter, get_comparison (filter, i),
                          _ ("The recorded samples do not carry this term."), error);
  return TRUE;
}

gboolean
hl_filter_counts_itself (const HlFilter *filter)
{
  return filter->comparisons->len > 0;
}

gboolean
hl_filter_sees_each_occurrence (const struct perf_event_attr *attr)
{
  return attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT
         || (attr->type == PERF_TYPE_SOFTWARE && !hl_event_attr_is_clock (attr));
}

void
hl_filter_prepare_counter (HlFilter *filter, struct perf_event_attr *attr)
{
  if (filter->on_tracepoint)
    filter->tracepoint = *attr;
  if (!hl_filter_counts_itself (filter) || filter->on_tracepoint)
    return;
  attr->freq = FALSE;
  if (hl_filter_sees_each_occurrence (attr))
    attr->sample_period = 1;
  else
    attr->sample_period = hl_event_attr_is_clock (attr) ? CLOCK_PERIOD_NS : HARDWARE_PERIOD;
}

gboolean
hl_filter_attach_counter (HlFilter *filter, int event_fd, int cpu, GError **error)
{
  if (!hl_filter_counts_itself (filter))
    return hl_filter_attach (filter, event_fd, cpu, error);
  for (guint i = 0; i < filter->comparisons->len; i++)
    if (get_comparison (filter, i)->term->source == HL_SOURCE_NONE)
      return report_term (filter, get_comparison (filter, i),
                          _ ("This term can filter samples, but not counts."), error);
  if (filter->count_map_fd < 0 && (filter->count_map_fd = hl_filter_count_map_new ()) < 0)
    return report_refusal (filter, error);
  g_hash_table_add (filter->counted_cpus, GINT_TO_POINTER (cpu));
  return filter->on_tracepoint ? hook_tracepoint (filter, cpu, error)
                               : attach_program (filter, event_fd, error);
}

guint64
hl_filter_read_count (const HlFilter *filter)
{
  int n_cpus = MAX (libbpf_num_possible_cpus (), 0);
  g_autofree guint64 *counts = g_new0 (guint64, n_cpus);
  gboolean all_cpus = g_hash_table_contains (filter->counted_cpus, GINT_TO_POINTER (-1));
  guint32 slot = 0;
  guint64 total = 0;

  bpf_map_lookup_elem (filter->count_map_fd, &slot, counts);
  for (int cpu = 0; cpu < n_cpus; cpu++)
    if (all_cpus || g_hash_table_contains (filter->counted_cpus, GINT_TO_POINTER (cpu)))
      total += counts[cpu];
  return total;
}
