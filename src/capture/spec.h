/* What to measure, and where: everything that the user chooses before a capture starts. */
#pragma once

#include <gio/gio.h>

typedef enum
{
  HL_TARGET_LAUNCH, /* the command or application, with all that it starts */
  HL_TARGET_PROCESSES,
  HL_TARGET_THREADS,
  HL_TARGET_SYSTEM,
  HL_TARGET_USER,
  HL_TARGET_CGROUP,
  HL_N_TARGETS
} HlTarget;

typedef enum
{
  HL_STACKS_DWARF, /* copied stack memory, and the kernel's frame-pointer chain to go on with */
  HL_STACKS_FRAME_POINTERS,
  HL_STACKS_NONE,
  HL_N_STACK_MODES
} HlStackMode;

#define HL_DEFAULT_FREQUENCY_HZ 999 /* out of step with timers that tick in milliseconds */
#define HL_DEFAULT_STACK_BYTES 49152
#define HL_MAX_STACK_BYTES 65528

/* Owns its strings and arrays. Any of them may be NULL unless it says otherwise. */
typedef struct
{
  /* Never NULL, and of one length: each -e text and its filter, "" for none. With no event the
   * capture takes cycles, or cpu-clock where the machine cannot count those. */
  GStrv events, filters;

  HlTarget target;
  GArray *ids;  /* of gint32, never NULL: the processes or threads */
  char *cpus;   /* such as "0,2-3"; NULL for all */
  guint32 uid;  /* for HL_TARGET_USER */
  char *cgroup; /* for HL_TARGET_CGROUP: its path within the hierarchy */

  /* With both 0, tracepoints and breakpoints are sampled each time and the rest at the default. */
  guint32 frequency_hz;
  guint64 period;
  HlStackMode stack_mode;
  guint32 stack_bytes;
  gboolean branches;
  gboolean off_cpu;
  double duration_s; /* 0 for no limit */
  gboolean start_paused;

  /* Ask for permission to see the kernel, where it would otherwise be left out: "Unlock". */
  gboolean unlock;

  /* With any target but HL_TARGET_LAUNCH, a command only sets how long the capture lasts. */
  GStrv command;
  char *application_id; /* a desktop file's id, in place of a command */
  GStrv environment;    /* NAME=VALUE, on top of Hotline's own */
  char *working_folder;
  int output_fd; /* takes the program's output and errors; -1 inherits. Lent, and never stored. */
} HlCaptureSpec;

/* The defaults, with nothing yet to launch. */
HlCaptureSpec *hl_capture_spec_new (void);
HlCaptureSpec *hl_capture_spec_copy (const HlCaptureSpec *spec);
void hl_capture_spec_free (HlCaptureSpec *spec);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCaptureSpec, hl_capture_spec_free)

/* @filter may be NULL. */
void hl_capture_spec_add_event (HlCaptureSpec *spec, const char *events, const char *filter);
void hl_capture_spec_clear_events (HlCaptureSpec *spec);

/* Whether it names anything to measure: a command, an application or another target. */
gboolean hl_capture_spec_has_target (const HlCaptureSpec *spec);

/* A title: "Text Editor", "make -j4", "Whole System". */
char *hl_capture_spec_dup_title (const HlCaptureSpec *spec);

/* A floating a{sv}. Reading it back takes the default for whatever is absent or unusable. */
GVariant *hl_capture_spec_serialize (const HlCaptureSpec *spec);
HlCaptureSpec *hl_capture_spec_deserialize (GVariant *dictionary);

/* The same for the part that the helper takes, which has no program and no path in it. Parsing
 * refuses any other member, and values out of range. */
GVariant *hl_capture_spec_serialize_request (const HlCaptureSpec *spec);
HlCaptureSpec *hl_capture_spec_parse_request (GVariant *dictionary, GError **error);
