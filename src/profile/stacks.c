#include "profile/stacks.h"

#define N_CACHED_FRAMES 8192
#define N_RECENT_STACKS 8
#define MAX_PRELOADERS 4

/* No process has this id, so its space resolves nothing: the place for guests and hypervisors. */
#define NO_PROCESS G_MININT32

typedef struct
{
  guint64 ip, stamp;
  guint32 id; /* a frame in the cache, a stack in a RecentStack */
} Resolved;

/* A thread's next stack mostly starts as its last one did. Outermost first. */
typedef struct
{
  guint32 root, length;
  Resolved steps[HL_MAX_CHAIN_LENGTH];
} RecentStack;

typedef enum
{
  ROLE_UNASKED,
  ROLE_UNMAPPED,
  ROLE_STARTS_THREAD,
  ROLE_ORDINARY,
} FrameRole;

struct HlStacks
{
  HlTables *tables;
  HlSpaces *spaces;
  HlColumn roles; /* by frame, a FrameRole in a byte */
  GThreadPool *preloader;
  HlIdMap preloaded;
  Resolved frames[N_CACHED_FRAMES];
  RecentStack recent[N_RECENT_STACKS];
};

static void
preload (gpointer binary, gpointer unused)
{
  hl_binary_preload_symbols (binary);
}

HlStacks *
hl_stacks_new (HlTables *tables, HlSpaces *spaces)
{
  HlStacks *stacks = g_new0 (HlStacks, 1);

  stacks->tables = tables;
  stacks->spaces = spaces;
  stacks->preloader = g_thread_pool_new (
      preload, NULL, (gint) CLAMP (g_get_num_processors () - 1, 1, MAX_PRELOADERS), FALSE, NULL);
  return stacks;
}

void
hl_stacks_free (HlStacks *stacks)
{
  g_thread_pool_free (stacks->preloader, TRUE, TRUE);
  hl_id_map_clear (&stacks->preloaded);
  hl_column_clear (&stacks->roles);
  g_free (stacks);
}

void
hl_stacks_forget (HlStacks *stacks)
{
  for (guint i = 0; i < N_RECENT_STACKS; i++)
    stacks->recent[i].length = 0;
}

static guint32
resolve_frame (HlStacks *stacks, HlSpace *space, guint64 ip, guint64 time_ns)
{
  HlLocation location = hl_space_resolve (space, ip, time_ns);
  guint32 n_seen = stacks->preloaded.n_used;

  if (hl_id_map_intern (&stacks->preloaded, hl_binary_get_id (location.binary), n_seen + 1)
      > n_seen)
    g_thread_pool_push (stacks->preloader, location.binary, NULL);
  return hl_tables_intern_frame (stacks->tables, location.binary, location.address);
}

static inline guint32
find_frame (HlStacks *stacks, HlSpace *space, guint64 stamp, guint64 ip, guint64 time_ns)
{
  Resolved *cached = &stacks->frames[(hl_id_mix (ip + (stamp << 40)) >> 32) % N_CACHED_FRAMES];

  if (G_UNLIKELY (cached->ip != ip || cached->stamp != stamp || cached->id == 0))
    *cached = (Resolved){ ip, stamp, resolve_frame (stacks, space, ip, time_ns) };
  return cached->id;
}

static FrameRole
get_role (HlStacks *stacks, guint32 frame_id)
{
  if (frame_id >= stacks->roles.length)
    hl_column_pad (&stacks->roles, sizeof (guint8), stacks->tables->frames.length);

  guint8 *role = &hl_column_at (&stacks->roles, guint8, frame_id);
  if (*role == ROLE_UNASKED)
    {
      HlFrame frame = hl_column_at (&stacks->tables->frames, HlFrame, frame_id);

      if (hl_binary_get_kind (frame.binary) == HL_BINARY_UNKNOWN)
        *role = ROLE_UNMAPPED;
      else if (hl_binary_starts_thread (frame.binary, frame.address))
        *role = ROLE_STARTS_THREAD;
      else
        *role = ROLE_ORDINARY;
    }
  return *role;
}

/* The kernel follows whatever the outermost frame left in the frame-pointer register. */
static void
settle_end (HlStacks *stacks, HlChain *chain, HlSpace *process, guint64 time_ns)
{
  HlChainPart *user = &chain->parts[chain->n_parts - 1];
  guint64 stamp = hl_space_get_stamp (process, time_ns);
  FrameRole role;

  for (;; user->end--)
    {
      guint64 ip = chain->entries[user->end - 1];

      role = get_role (stacks, find_frame (stacks, process, stamp, ip, time_ns));
      if (role != ROLE_UNMAPPED || user->end == user->begin + 1)
        break;
    }
  chain->length = user->end;

  if (role == ROLE_STARTS_THREAD)
    chain->end = HL_STACK_COMPLETE;
  else if (chain->length - chain->n_parts >= PERF_MAX_STACK_DEPTH)
    chain->end = HL_STACK_TOO_DEEP;
  else
    chain->end = HL_STACK_NO_UNWIND_INFO;
}

static HlSpace *
get_space (HlStacks *stacks, guint64 context, HlSpace *process)
{
  if (context == PERF_CONTEXT_USER)
    return process;
  if (context == PERF_CONTEXT_KERNEL)
    return hl_spaces_get_kernel (stacks->spaces);
  return hl_spaces_get_process (stacks->spaces, NO_PROCESS);
}

guint32
hl_stacks_intern (HlStacks *stacks, HlChain *chain, HlSpace *process, guint32 task, guint64 time_ns)
{
  if (chain->by_frame_pointers)
    settle_end (stacks, chain, process, time_ns);

  RecentStack *recent = &stacks->recent[task % N_RECENT_STACKS];
  guint32 stack = chain->end;
  guint32 n_reusable = recent->root == stack ? recent->length : 0;
  guint32 depth = 0;

  recent->root = stack;
  for (guint32 p = chain->n_parts; p-- > 0;)
    {
      HlChainPart part = chain->parts[p];
      HlSpace *space = get_space (stacks, part.context, process);
      guint64 stamp = hl_space_get_stamp (space, time_ns);

      for (guint32 i = part.end; i-- > part.begin; depth++)
        {
          Resolved *step = &recent->steps[depth];
          guint64 ip = chain->entries[i];

          if (depth >= n_reusable || step->ip != ip || step->stamp != stamp)
            {
              guint32 frame = find_frame (stacks, space, stamp, ip, time_ns);

              *step =
                  (Resolved){ ip, stamp, hl_tables_intern_stack (stacks->tables, stack, frame) };
              n_reusable = 0;
            }
          stack = step->id;
        }
    }
  recent->length = MAX (depth, n_reusable);
  return stack;
}
