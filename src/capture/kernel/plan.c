#include "capture/kernel/plan.h"

#include "capture/kernel/system.h"
#include "perfdata/off-cpu.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/syscall.h>
#include <time.h>

#if defined(__x86_64__)
#define USER_REGISTERS 0xff0fff /* all but the data segment registers, which are refused */
#elif defined(__aarch64__)
#define USER_REGISTERS 0x1ffffffff
#else
#define USER_REGISTERS 0
#endif

#define DEFAULT_COUNTERS                                                                           \
  "task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,"           \
  "branch-misses"
#define OFF_CPU_EVENT "context-switches/period=1/"

#define POLL_EVENT "raw_syscalls:sys_enter"

#define RING_SLACK_MS 200
#define ASSUMED_RATE_HZ 4000 /* of an event that is sampled by period */
#define ASSUMED_SAMPLE_BYTES 512
#define MIN_WANTED_RING_BYTES (1 << 20)
#define MAX_WANTED_RING_BYTES (16 << 20)

static struct perf_event_attr *
first_attr (const HlEvent *event)
{
  return &event->parts[0].attr;
}

static void
rename_event (HlEvent *event, const char *name)
{
  g_free (event->name);
  event->name = g_strdup (name);
}

static gboolean
add_events (HlPlan *plan, HlEventSources *sources, const char *text, const char *filter, int option,
            GError **error)
{
  if (!hl_events_parse (plan->parsed, sources, text, filter, error))
    return FALSE;

  plan->events = g_renew (HlPlannedEvent, plan->events, plan->parsed->len);
  for (; plan->n_events < plan->parsed->len; plan->n_events++)
    plan->events[plan->n_events] = (HlPlannedEvent){ plan->parsed->pdata[plan->n_events], option };
  return TRUE;
}

static gboolean
add_named_event (HlPlan *plan, HlEventSources *sources, const char *text, const char *name,
                 GError **error)
{
  if (!add_events (plan, sources, text, NULL, -1, error))
    return FALSE;
  rename_event (plan->events[plan->n_events - 1].event, name);
  return TRUE;
}

static char *
dup_poll_filter (void)
{
  static const int calls[] = {
#ifdef SYS_poll
    SYS_poll,  SYS_select,   SYS_epoll_wait,
#endif
    SYS_ppoll, SYS_pselect6, SYS_epoll_pwait, SYS_epoll_pwait2,
  };
  GString *filter = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    g_string_append_printf (filter, i > 0 ? " || id == %d" : "id == %d", calls[i]);
  return g_string_free (filter, FALSE);
}

/* A busy main loop polls without leaving the CPU, and would pass for one long stall. This event
 * sees those polls; a capture that cannot have it goes without. */
static void
add_poll_event (HlPlan *plan, HlEventSources *sources)
{
  g_autofree char *filter = dup_poll_filter ();

  if (!add_events (plan, sources, POLL_EVENT, filter, -1, NULL))
    return;

  HlPlannedEvent *planned = &plan->events[plan->n_events - 1];
  rename_event (planned->event, "poll");
  planned->event->own_rate = planned->marks_polls = TRUE;
  if (planned->event->unresolved)
    g_ptr_array_set_size (plan->parsed, (int) --plan->n_events);
}

static gboolean
parse_events (HlPlan *plan, const HlCaptureSpec *spec, HlEventSources *sources, GError **error)
{
  for (int i = 0; spec->events[i] != NULL; i++)
    if (!add_events (plan, sources, spec->events[i], spec->filters[i], i, error))
      return FALSE;

  if (plan->flags & HL_OPEN_COUNTING)
    return plan->n_events > 0 || add_events (plan, sources, DEFAULT_COUNTERS, NULL, -1, error);

  if (plan->n_events == 0 && !add_named_event (plan, sources, "cycles:P", "cycles", error))
    return FALSE;
  if (!spec->off_cpu)
    return TRUE;
  if (spec->cpus != NULL && !hl_target_is_tasks (spec->target))
    return hl_capture_fail (
        error, HL_CAPTURE_ERROR_INVALID, NULL,
        _ ("Waiting time needs all CPUs: a thread on another one would seem to wait."));
  if (!add_named_event (plan, sources, OFF_CPU_EVENT, HL_OFF_CPU_EVENT_NAME, error))
    return FALSE;
  first_attr (plan->events[plan->n_events - 1].event)->context_switch = TRUE;
  if (hl_target_is_tasks (spec->target) && !(plan->flags & HL_OPEN_BARE_WAITS))
    add_poll_event (plan, sources);
  return TRUE;
}

static guint64
read_max_rate_hz (void)
{
  g_autofree char *text = NULL;

  if (!g_file_get_contents ("/proc/sys/kernel/perf_event_max_sample_rate", &text, NULL, NULL))
    return G_MAXUINT64;
  return g_ascii_strtoull (text, NULL, 10);
}

static void
set_rate (HlPlan *plan, const HlCaptureSpec *spec, const HlEvent *event,
          struct perf_event_attr *attr)
{
  gboolean chosen = spec->period != 0 || spec->frequency_hz != 0;

  if (!event->own_rate && (chosen || attr->sample_period == 0))
    {
      attr->freq = spec->period == 0;
      attr->sample_period = spec->period ?: spec->frequency_hz ?: HL_DEFAULT_FREQUENCY_HZ;
    }

  if (attr->freq && attr->sample_freq > read_max_rate_hz ())
    {
      attr->sample_freq = read_max_rate_hz ();
      plan->fallbacks |= HL_FALLBACK_LOWER_RATE;
    }

  /* Asked for the period, the kernel samples a software event each time, whatever was set. */
  if (attr->freq || attr->sample_period == 1)
    attr->sample_type |= PERF_SAMPLE_PERIOD;
  else
    attr->sample_type &= ~(guint64) PERF_SAMPLE_PERIOD;
}

static void
set_stacks (const HlCaptureSpec *spec, const HlEvent *event, struct perf_event_attr *attr)
{
  const HlStackMode modes[] = {
    [HL_EVENT_STACK_DEFAULT] = spec->stack_mode,
    [HL_EVENT_STACK_NONE] = HL_STACKS_NONE,
    [HL_EVENT_STACK_FP] = HL_STACKS_FRAME_POINTERS,
    [HL_EVENT_STACK_DWARF] = HL_STACKS_DWARF,
  };
  guint64 stack_bytes = event->stack_size ?: spec->stack_bytes ?: HL_DEFAULT_STACK_BYTES;

  if (modes[event->stack] != HL_STACKS_NONE)
    attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
  if (modes[event->stack] == HL_STACKS_DWARF && USER_REGISTERS != 0)
    {
      attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
      attr->sample_regs_user = USER_REGISTERS;
      attr->sample_stack_user = MIN ((stack_bytes + 7) / 8 * 8, HL_MAX_STACK_BYTES);
    }
  attr->exclude_callchain_kernel = attr->exclude_kernel || attr->context_switch;
}

static void
prepare_sampler (HlPlan *plan, const HlCaptureSpec *spec, const HlEvent *event,
                 struct perf_event_attr *attr)
{
  const HlEvent *leader = plan->events[event->leader].event;

  attr->sample_type |= HL_SAMPLE_ID_TYPE | PERF_SAMPLE_IP;
  if (event->tracepoint != NULL)
    attr->sample_type |= PERF_SAMPLE_RAW;
  attr->sample_id_all = TRUE;
  attr->read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST;
  set_rate (plan, spec, event, attr);
  set_stacks (spec, event, attr);

  if (spec->branches && !attr->context_switch)
    {
      attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
      attr->branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
    }

  if (leader->sample_read && event == leader)
    {
      attr->sample_type |= PERF_SAMPLE_READ;
      attr->read_format |= PERF_FORMAT_GROUP;
    }
  else if (leader->sample_read)
    {
      attr->freq = FALSE;
      attr->sample_period = 0;
    }
  if (event->filter != NULL)
    hl_filter_prepare_sampler (event->filter, attr);
}

static void
prepare_counter (const HlEvent *event, struct perf_event_attr *attr)
{
  attr->freq = FALSE;
  attr->sample_period = 0;
  attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  if (event->filter != NULL)
    hl_filter_prepare_counter (event->filter, attr);
}

/* These happen only in the kernel, but say nothing about it once their address is left out. */
static gboolean
is_scheduling (const struct perf_event_attr *attr)
{
  return attr->type == PERF_TYPE_SOFTWARE
         && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES
             || attr->config == PERF_COUNT_SW_CPU_MIGRATIONS
             || attr->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

static gboolean
fits_user_space (const HlPlan *plan, const HlEvent *event, const struct perf_event_attr *attr)
{
  if (event->tracepoint != NULL || event->system_wide
      || (attr->sample_type & PERF_SAMPLE_PHYS_ADDR))
    return FALSE;
  if (!attr->exclude_kernel && (event->levels_named || (is_scheduling (attr) && event->filter)))
    return FALSE;
  if (!(plan->flags & HL_OPEN_OWN))
    return TRUE;

  /* Raw codes can count a sibling hyperthread, and branch records can name the kernel. */
  return attr->branch_sample_type == 0
         && (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE
             || attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_BREAKPOINT);
}

static void
leave_out_kernel (HlPlan *plan, struct perf_event_attr *attr)
{
  gboolean bare = attr->context_switch && (plan->flags & HL_OPEN_BARE_WAITS);

  attr->exclude_hv = TRUE;
  attr->exclude_callchain_kernel = TRUE;
  if (attr->exclude_kernel)
    return;

  if (is_scheduling (attr) && !bare)
    attr->sample_type &= ~(guint64) PERF_SAMPLE_IP;
  else
    {
      attr->exclude_kernel = TRUE;
      plan->fallbacks |= bare ? HL_FALLBACK_BARE_WAITS : HL_FALLBACK_USER_ONLY;
    }
}

static gboolean
check_event (const HlPlan *plan, const HlCaptureSpec *spec, const HlEvent *event, GError **error)
{
  if (event->unresolved)
    return hl_perf_fail (error, EACCES, event->name);
  if (event->system_wide && hl_target_is_tasks (spec->target))
    return hl_capture_fail (error, HL_CAPTURE_ERROR_INVALID, event->name,
                            _ ("This event can be measured only for the whole system."));
  if (plan->events[event->leader].event->sample_read && event->filter != NULL
      && !(plan->flags & HL_OPEN_COUNTING))
    return hl_capture_fail (error, HL_CAPTURE_ERROR_INVALID, event->name,
                            _ ("The counts that the modifier S reads cannot be filtered."));
  return TRUE;
}

static gboolean
prepare_event (HlPlan *plan, const HlCaptureSpec *spec, HlPlannedEvent *planned, GError **error)
{
  HlEvent *event = planned->event;

  if (!check_event (plan, spec, event, error))
    return FALSE;

  for (HlEventPart *part = event->parts; part < event->parts + event->n_parts; part++)
    {
      struct perf_event_attr *attr = &part->attr;

      attr->use_clockid = TRUE;
      attr->clockid = CLOCK_MONOTONIC;
      attr->inherit = spec->target == HL_TARGET_PROCESSES || spec->target == HL_TARGET_LAUNCH;
      attr->disabled = TRUE;
      attr->enable_on_exec = (plan->flags & HL_OPEN_ON_EXEC) && !spec->start_paused;
      if (event->max_precision)
        attr->precise_ip = 3;

      if (plan->flags & HL_OPEN_COUNTING)
        prepare_counter (event, attr);
      else
        prepare_sampler (plan, spec, event, attr);

      /* Like a context switch, it then tells only when and where the program itself was. */
      if (planned->marks_polls)
        {
          attr->sample_type &=
              ~(guint64) (PERF_SAMPLE_IP | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK);
          attr->branch_sample_type = 0;
          attr->exclude_callchain_kernel = TRUE;
          continue;
        }
      if (!(plan->flags & (HL_OPEN_USER_ONLY | HL_OPEN_OWN)))
        continue;
      if (!fits_user_space (plan, event, attr))
        return hl_capture_fail (error, HL_CAPTURE_ERROR_DENIED, event->name,
                                _ ("This event can show what the kernel does, so it needs "
                                   "permission to profile the whole system."));
      leave_out_kernel (plan, attr);
    }
  return TRUE;
}

HlPlan *
hl_plan_new (const HlCaptureSpec *spec, HlOpenFlags flags, HlEventSources *sources, GError **error)
{
  g_autoptr (HlPlan) plan = g_new0 (HlPlan, 1);

  plan->flags = flags;
  plan->parsed = hl_events_new ();
  if (!parse_events (plan, spec, sources, error))
    return NULL;
  if (spec->target == HL_TARGET_USER)
    hl_events_restrict_to_user (plan->parsed, spec->uid);

  if ((flags & HL_OPEN_OWN) && !hl_target_is_tasks (spec->target))
    {
      hl_capture_fail (error, HL_CAPTURE_ERROR_DENIED, NULL,
                       _ ("This target needs permission to profile the whole system."));
      return NULL;
    }

  for (guint i = 0; i < plan->n_events; i++)
    if (!prepare_event (plan, spec, &plan->events[i], error))
      return NULL;
  return g_steal_pointer (&plan);
}

void
hl_plan_free (HlPlan *plan)
{
  g_ptr_array_unref (plan->parsed);
  g_free (plan->events);
  g_free (plan);
}

static void
use_cpu_clock (HlEvent *event)
{
  struct perf_event_attr *attr = first_attr (event);

  for (guint i = 0; i < event->n_parts; i++)
    {
      g_clear_pointer (&event->parts[i].pmu, g_free);
      g_clear_pointer (&event->parts[i].cpus, g_free);
    }
  event->n_parts = 1;
  rename_event (event, "cpu-clock");
  attr->type = PERF_TYPE_SOFTWARE;
  attr->config = PERF_COUNT_SW_CPU_CLOCK;
  attr->exclude_idle = TRUE; /* a halted processor counts no cycles either */
}

static gboolean
lower_precision (HlEvent *event)
{
  if (!event->max_precision || first_attr (event)->precise_ip == 0)
    return FALSE;
  for (guint i = 0; i < event->n_parts; i++)
    event->parts[i].attr.precise_ip--;
  return TRUE;
}

static void
ungroup (HlPlan *plan, guint leader)
{
  for (guint i = leader; i < plan->n_events; i++)
    if (plan->events[i].event->leader == leader)
      plan->events[i].event->leader = i;
}

gboolean
hl_plan_fall_back (HlPlan *plan, guint index, int code)
{
  HlPlannedEvent *planned = &plan->events[index];
  HlEvent *event = planned->event;
  gboolean counting = plan->flags & HL_OPEN_COUNTING;
  gboolean absent = code == ENOENT || code == ENODEV || code == ENXIO || code == EOPNOTSUPP;
  gboolean implied = planned->option < 0;

  if ((absent || code == EINVAL) && lower_precision (event))
    return TRUE;

  if (event->leader != index && event->weak && (absent || code == EINVAL || code == ENOSPC)
      && !plan->events[event->leader].event->sample_read)
    {
      ungroup (plan, event->leader);
      plan->fallbacks |= HL_FALLBACK_UNGROUPED;
      return TRUE;
    }

  if (absent && implied && !counting && first_attr (event)->type == PERF_TYPE_HARDWARE
      && first_attr (event)->branch_sample_type == 0)
    {
      use_cpu_clock (event);
      plan->fallbacks |= HL_FALLBACK_CLOCK;
      return TRUE;
    }

  gboolean out_of_reach =
      code == EACCES && (plan->flags & HL_OPEN_USER_ONLY) && is_scheduling (first_attr (event));
  if (planned->marks_polls || (counting && (absent || (implied && out_of_reach))))
    {
      ungroup (plan, index);
      planned->unsupported = TRUE;
      return TRUE;
    }
  return FALSE;
}

gboolean
hl_plan_sees_kernel (const HlPlan *plan)
{
  if (plan->flags & (HL_OPEN_COUNTING | HL_OPEN_USER_ONLY | HL_OPEN_OWN))
    return FALSE;
  for (guint i = 0; i < plan->n_events; i++)
    if (!first_attr (plan->events[i].event)->exclude_kernel)
      return TRUE;
  return FALSE;
}

gsize
hl_plan_get_ring_bytes (const HlPlan *plan)
{
  guint64 bytes_per_s = 0;
  gsize size = MIN_WANTED_RING_BYTES;

  for (guint i = 0; i < plan->n_events; i++)
    {
      const struct perf_event_attr *attr = first_attr (plan->events[i].event);

      bytes_per_s += (attr->freq ? attr->sample_freq : ASSUMED_RATE_HZ)
                     * (attr->sample_stack_user + ASSUMED_SAMPLE_BYTES);
    }
  while (size < MAX_WANTED_RING_BYTES && size < bytes_per_s * RING_SLACK_MS / 1000)
    size *= 2;
  return size;
}
