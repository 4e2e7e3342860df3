/* One event's filter. Three parts may apply, and a sample must pass them all: a tracepoint filter,
 * which the kernel parses; clauses with uid or gid, which run in the kernel as BPF; and clauses on
 * what a sample carries, which whoever reads the samples tests with hl_filter_matches(). */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

#define HL_MAX_FILTER_TEXT 4095
#define HL_MAX_FILTER_COMPARISONS 64

typedef struct HlFilter HlFilter;

/* @event names the event in errors, and may be NULL. Errors are in the domain HL_EVENT_ERROR. */
HlFilter *hl_filter_new_for_samples (const char *text, const char *event, GError **error);
/* Without the tracepoint's @format, only the syntax is checked. */
HlFilter *hl_filter_new_for_tracepoint (const char *text, const char *event, const char *format,
                                        GError **error);
/* Adds "uid == @uid" to @filter, or to a new one if that is NULL, and returns it. */
HlFilter *hl_filter_add_user (HlFilter *filter, guint32 uid, const char *event,
                              gboolean is_tracepoint);
void hl_filter_free (HlFilter *filter);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlFilter, hl_filter_free)

/* Sampling. BPF that rejected a tracepoint's occurrences would hide them from everyone who watches
 * it. So for a tracepoint limited to a user, this turns the finished @attr into that of an event
 * through which the program itself takes a sample of each occurrence that passes. */
void hl_filter_prepare_sampler (HlFilter *filter, struct perf_event_attr *attr);

/* Call this on each of the event's descriptors before it is enabled or inherited, and
 * keep the filter as long as they are open. It does nothing where no part runs in the kernel, and
 * fails with G_IO_ERROR_PERMISSION_DENIED where BPF is needed and not allowed. */
gboolean hl_filter_attach (HlFilter *filter, int event_fd, int cpu, GError **error);
gboolean hl_filter_needs_bpf (const HlFilter *filter);

/* The PERF_SAMPLE_ bits that hl_filter_matches() needs; 0 if it passes everything. */
guint64 hl_filter_get_sample_type (const HlFilter *filter);

typedef struct
{
  guint64 ip, id, pid, tid, cpu, time, addr, period, phys_addr, weight, transaction;
  guint64 code_page_size, data_page_size, data_src, cgroup;
} HlFilterSample;

gboolean hl_filter_matches (const HlFilter *filter, const HlFilterSample *sample);

/* Fails, naming the term, unless a saved event with @sample_type carries all that is tested. */
gboolean hl_filter_check_recorded (const HlFilter *filter, guint64 sample_type, GError **error);

/* Counting. The kernel's own count obeys a tracepoint filter only, so any other is counted by BPF.
 * Where hl_filter_counts_itself(), open the event with a period (1, or a short time for the
 * clocks), and take its count from hl_filter_read_count() in place of the descriptors' sum. */
gboolean hl_filter_counts_itself (const HlFilter *filter);
/* Whether such a count is exact. */
gboolean hl_filter_sees_each_occurrence (const struct perf_event_attr *attr);
/* Sets that period; does nothing where the kernel's count will do. */
void hl_filter_prepare_counter (HlFilter *filter, struct perf_event_attr *attr);
gboolean hl_filter_attach_counter (HlFilter *filter, int event_fd, int cpu, GError **error);
guint64 hl_filter_read_count (const HlFilter *filter);
