#include "query/stalls/loops.h"

#include "base/id-map.h"
#include "profile/span.h"

/* Between poll() and the system call, a C library has at most this many frames. */
#define MAX_WRAPPER_FRAMES 4

typedef enum
{
  ROLE_UNASKED,
  ROLE_OTHER,
  ROLE_POLLS,
  ROLE_RUNS_DIALOG, /* a nested loop that keeps the program responsive */
} Role;

/* One place from which one thread polls. */
typedef struct
{
  gint32 tid;
  guint depth;
  gboolean in_dialog;
  guint64 first_ns, last_ns;
} Site;

struct HlLoops
{
  HlAnalysis *analysis;
  const HlSnapshot *snapshot;
  guint8 *roles;        /* by frame */
  HlColumn sites;       /* site 0 is unused */
  guint32 *trace_sites; /* 0 for a trace that is not polling */
  guint8 *is_loop;      /* by site */
};

#define get_site(loops, id) (&hl_column_at (&(loops)->sites, Site, id))

static Role
find_role (const HlFunction *function)
{
  static GRegex *polls, *runs_dialog;

  if (g_once_init_enter (&polls))
    {
      runs_dialog = g_regex_new (
          "^(gtk_dialog_run$|gtk_native_dialog_run$|_ZN[0-9]+Q(Dialog|Menu|Drag)4exec)", 0, 0,
          NULL);
      g_once_init_leave (
          &polls,
          g_regex_new ("^(_*(GI_+)?(libc_)?(p?poll|p?select|epoll_p?wait2?)(64|_time64|_chk)?(@.*)?"
                       "|runtime\\.netpoll)$",
                       G_REGEX_RAW, 0, NULL));
    }

  if (function->symbol.name == NULL || !g_str_is_ascii (function->symbol.name))
    return ROLE_OTHER;
  if (g_regex_match (polls, function->symbol.name, 0, NULL))
    return ROLE_POLLS;
  return g_regex_match (runs_dialog, function->symbol.name, 0, NULL) ? ROLE_RUNS_DIALOG
                                                                     : ROLE_OTHER;
}

static Role
get_role (HlLoops *loops, guint32 stack)
{
  guint32 frame = hl_snapshot_stack (loops->snapshot, stack)->frame;

  if (loops->roles[frame] == ROLE_UNASKED)
    loops->roles[frame] =
        find_role (hl_analysis_get_function (loops->analysis, HL_SIDE_CURRENT, frame));
  return loops->roles[frame];
}

static guint32
get_parent (const HlLoops *loops, guint32 stack)
{
  return hl_snapshot_stack (loops->snapshot, stack)->parent;
}

static gboolean
is_in_kernel (const HlLoops *loops, guint32 stack)
{
  guint32 frame = hl_snapshot_stack (loops->snapshot, stack)->frame;

  return hl_binary_get_kind (hl_snapshot_frame (loops->snapshot, frame)->binary)
         == HL_BINARY_KERNEL;
}

static gboolean
find_poll_caller (HlLoops *loops, guint32 stack, guint32 *caller)
{
  while (!hl_stack_is_root (stack) && is_in_kernel (loops, stack))
    stack = get_parent (loops, stack);

  for (guint i = 0; i < MAX_WRAPPER_FRAMES && !hl_stack_is_root (stack); i++)
    {
      gboolean polls = get_role (loops, stack) == ROLE_POLLS;

      stack = get_parent (loops, stack);
      if (polls)
        {
          *caller = stack;
          return TRUE;
        }
    }
  return FALSE;
}

static Site
describe_site (HlLoops *loops, gint32 tid, guint32 caller)
{
  Site site = { tid, .first_ns = G_MAXUINT64 };

  for (; !hl_stack_is_root (caller); caller = get_parent (loops, caller))
    {
      site.depth++;
      site.in_dialog |= get_role (loops, caller) == ROLE_RUNS_DIALOG;
    }
  return site;
}

static void
find_sites (HlLoops *loops)
{
  g_auto (HlIdMap) ids = { 0 };

  hl_column_pad (&loops->sites, sizeof (Site), 1);
  for (guint32 id = 1; id < loops->snapshot->traces.length; id++)
    {
      const HlTrace *trace = hl_snapshot_trace (loops->snapshot, id);
      gint32 tid = hl_snapshot_task (loops->snapshot, trace->task)->tid;
      guint32 caller;

      if (!find_poll_caller (loops, trace->stack, &caller))
        continue;
      loops->trace_sites[id] =
          hl_id_map_intern (&ids, hl_id_pair (tid, caller), loops->sites.length);
      if (loops->trace_sites[id] == loops->sites.length)
        hl_column_append (&loops->sites, Site) = describe_site (loops, tid, caller);
    }

  for (guint32 i = 0; i < loops->snapshot->samples.length; i++)
    {
      const HlSample *sample = hl_snapshot_sample (loops->snapshot, i);
      Site *site = get_site (loops, loops->trace_sites[sample->trace]);

      site->first_ns =
          MIN (site->first_ns, hl_snapshot_get_sample_start_ns (loops->snapshot, sample));
      site->last_ns = MAX (site->last_ns, sample->time_ns);
    }
}

static guint64
get_extent_ns (const Site *site)
{
  return site->last_ns - MIN (site->first_ns, site->last_ns);
}

/* A thread's main loop is the site that it keeps coming back to over the longest time: it encloses
 * the polls of its handlers, and outlasts those of start-up. Only deeper sites can be handlers'. */
static void
choose_loops (HlLoops *loops)
{
  g_auto (HlIdMap) mains = { 0 }; /* by tid */

  for (guint32 id = 1; id < loops->sites.length; id++)
    {
      guint32 tid = get_site (loops, id)->tid;
      guint32 best = hl_id_map_intern (&mains, tid, id);

      if (get_extent_ns (get_site (loops, id)) > get_extent_ns (get_site (loops, best)))
        hl_id_map_probe (&mains, tid)->id = id;
    }

  loops->is_loop = g_new0 (guint8, loops->sites.length);
  for (guint32 id = 1; id < loops->sites.length; id++)
    {
      const Site *site = get_site (loops, id);
      const Site *main_site = get_site (loops, hl_id_map_lookup (&mains, (guint32) site->tid));

      loops->is_loop[id] = site->depth <= main_site->depth || site->in_dialog;
    }
}

HlLoops *
hl_loops_new (HlAnalysis *analysis)
{
  const HlSnapshot *snapshot = analysis->sides[HL_SIDE_CURRENT].snapshot;
  HlLoops *loops = g_new (HlLoops, 1);

  *loops = (HlLoops){ analysis, snapshot, g_new0 (guint8, snapshot->frames.length),
                      .trace_sites = g_new0 (guint32, snapshot->traces.length) };
  find_sites (loops);
  choose_loops (loops);
  return loops;
}

void
hl_loops_free (HlLoops *loops)
{
  hl_column_clear (&loops->sites);
  g_free (loops->roles);
  g_free (loops->trace_sites);
  g_free (loops->is_loop);
  g_free (loops);
}

gboolean
hl_loops_is_at_loop (const HlLoops *loops, guint32 trace)
{
  return loops->is_loop[loops->trace_sites[trace]];
}
