#include "capture/options.h"

#include "capture/kernel/plan.h"
#include "capture/kernel/system.h"

#include <glib/gi18n.h>
#include <math.h>
#include <pwd.h>

static gboolean
refuse (GError **error, const char *option, const char *sentence)
{
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s: %s", option, sentence);
  return FALSE;
}

static gboolean
parse_number (const char *option, const char *text, guint64 min, guint64 max, guint64 *number,
              GError **error)
{
  g_autoptr (GError) failure = NULL;

  return g_ascii_string_to_unsigned (text, 10, min, max, number, &failure)
         || refuse (error, option, failure->message);
}

static gboolean
set_target (HlCaptureSpec *spec, HlTarget target, const char *option, GError **error)
{
  /* A user or a control group narrows the whole system. */
  gboolean narrows = spec->target == HL_TARGET_SYSTEM && !hl_target_is_tasks (target);

  if (target == HL_TARGET_SYSTEM && !hl_target_is_tasks (spec->target))
    return TRUE;
  if (spec->target != HL_TARGET_LAUNCH && spec->target != target && !narrows)
    return refuse (error, option, _ ("Give only one of -p, -t, -a, -u and -G."));
  spec->target = target;
  return TRUE;
}

static gboolean
on_event (const char *option, const char *value, gpointer spec, GError **error)
{
  hl_capture_spec_add_event (spec, value, NULL);
  return TRUE;
}

static gboolean
on_filter (const char *option, const char *value, gpointer data, GError **error)
{
  HlCaptureSpec *spec = data;
  guint n_events = g_strv_length (spec->events);

  if (n_events == 0)
    return refuse (error, option, _ ("A filter follows the -e that it applies to."));
  if (*spec->filters[n_events - 1] != '\0')
    return refuse (error, option, _ ("Each -e takes one filter, so join the conditions in one."));
  g_free (spec->filters[n_events - 1]);
  spec->filters[n_events - 1] = g_strdup (value);
  return TRUE;
}

static gboolean
add_ids (HlCaptureSpec *spec, HlTarget target, const char *option, const char *value,
         GError **error)
{
  g_auto (GStrv) words = g_strsplit (value, ",", -1);

  for (char **word = words; *word != NULL; word++)
    {
      guint64 id;

      if (!parse_number (option, g_strstrip (*word), 1, G_MAXINT32, &id, error))
        return FALSE;
      g_array_append_vals (spec->ids, &(gint32){ id }, 1);
    }
  return set_target (spec, target, option, error);
}

static gboolean
on_pids (const char *option, const char *value, gpointer spec, GError **error)
{
  return add_ids (spec, HL_TARGET_PROCESSES, option, value, error);
}

static gboolean
on_tids (const char *option, const char *value, gpointer spec, GError **error)
{
  return add_ids (spec, HL_TARGET_THREADS, option, value, error);
}

static gboolean
on_system (const char *option, const char *value, gpointer spec, GError **error)
{
  return set_target (spec, HL_TARGET_SYSTEM, option, error);
}

static gboolean
on_cpus (const char *option, const char *value, gpointer data, GError **error)
{
  HlCaptureSpec *spec = data;
  g_autoptr (GArray) cpus = hl_cpus_parse (value);

  if (cpus == NULL || cpus->len == 0)
    return refuse (error, option, _ ("This is not a list of CPUs, such as 0,2-3."));
  g_free (spec->cpus);
  spec->cpus = g_strdup (value);
  return set_target (spec, HL_TARGET_SYSTEM, option, error);
}

static gboolean
on_user (const char *option, const char *value, gpointer data, GError **error)
{
  HlCaptureSpec *spec = data;
  const struct passwd *user = getpwnam (value);
  guint64 uid = user != NULL ? user->pw_uid : 0;

  if (user == NULL && !g_ascii_string_to_unsigned (value, 10, 0, G_MAXUINT32 - 1, &uid, NULL))
    return refuse (error, value, _ ("There is no such user."));
  spec->uid = uid;
  return set_target (spec, HL_TARGET_USER, option, error);
}

static gboolean
on_cgroup (const char *option, const char *value, gpointer data, GError **error)
{
  HlCaptureSpec *spec = data;

  g_free (spec->cgroup);
  spec->cgroup = g_strdup (value);
  return set_target (spec, HL_TARGET_CGROUP, option, error);
}

static gboolean
check_one_rate (const HlCaptureSpec *spec, const char *option, GError **error)
{
  return spec->frequency_hz == 0 || spec->period == 0
         || refuse (error, option, _ ("Give only one of -F and -c."));
}

static gboolean
on_frequency (const char *option, const char *value, gpointer data, GError **error)
{
  HlCaptureSpec *spec = data;
  guint64 frequency_hz = G_MAXUINT32;

  if (!g_str_equal (value, "max")
      && !parse_number (option, value, 1, G_MAXUINT32, &frequency_hz, error))
    return FALSE;
  spec->frequency_hz = frequency_hz;
  return check_one_rate (spec, option, error);
}

static gboolean
on_period (const char *option, const char *value, gpointer data, GError **error)
{
  HlCaptureSpec *spec = data;

  return parse_number (option, value, 1, G_MAXINT64, &spec->period, error)
         && check_one_rate (spec, option, error);
}

static gboolean
on_call_graph (const char *option, const char *value, gpointer data, GError **error)
{
  HlCaptureSpec *spec = data;
  guint64 stack_bytes = spec->stack_bytes;

  if (value == NULL || g_str_equal (value, "fp"))
    spec->stack_mode = HL_STACKS_FRAME_POINTERS;
  else if (g_str_equal (value, "none"))
    spec->stack_mode = HL_STACKS_NONE;
  else if (g_str_equal (value, "dwarf") || g_str_has_prefix (value, "dwarf,"))
    spec->stack_mode = HL_STACKS_DWARF;
  else
    return refuse (error, option, _ ("Choose from dwarf, dwarf,BYTES, fp and none."));

  const char *size = value != NULL ? strchr (value, ',') : NULL;
  if (size != NULL && !parse_number (option, size + 1, 8, HL_MAX_STACK_BYTES, &stack_bytes, error))
    return FALSE;
  spec->stack_bytes = stack_bytes;
  return TRUE;
}

static gboolean
on_duration (const char *option, const char *value, gpointer data, GError **error)
{
  HlCaptureSpec *spec = data;
  char *end;

  spec->duration_s = g_ascii_strtod (value, &end);
  return (*end == '\0' && spec->duration_s > 0 && isfinite (spec->duration_s))
         || refuse (error, option, _ ("Give a number of seconds above zero, such as 2.5."));
}

GOptionGroup *
hl_capture_options_new (HlCaptureSpec *spec)
{
  GOptionGroup *group = g_option_group_new ("capture", _ ("Capture Options:"),
                                            _ ("Show what can be measured, and where"), spec, NULL);
  const GOptionArg call = G_OPTION_ARG_CALLBACK;
  const GOptionEntry entries[] = {
    { "event", 'e', 0, call, on_event, N_ ("Measure these events"), N_ ("EVENT[:MODIFIERS][,…]") },
    { "filter", 0, 0, call, on_filter, N_ ("Filter the events of the preceding -e"),
      N_ ("EXPRESSION") },
    { "pid", 'p', 0, call, on_pids, N_ ("Attach to these processes"), N_ ("PIDS") },
    { "tid", 't', 0, call, on_tids, N_ ("Attach to these threads"), N_ ("TIDS") },
    { "all-cpus", 'a', G_OPTION_FLAG_NO_ARG, call, on_system, N_ ("Measure the whole system") },
    { "cpu", 'C', 0, call, on_cpus, N_ ("Measure everything on these CPUs"), N_ ("CPUS") },
    { "uid", 'u', 0, call, on_user, N_ ("Measure this user’s processes"), N_ ("USER") },
    { "cgroup", 'G', 0, call, on_cgroup, N_ ("Measure this control group"), N_ ("CGROUP") },
    { "freq", 'F', 0, call, on_frequency, N_ ("Take this many samples a second"), N_ ("HZ") },
    { "count", 'c', 0, call, on_period, N_ ("Take a sample after this many events"),
      N_ ("PERIOD") },
    { "call-graph", 0, 0, call, on_call_graph, N_ ("How to find each sample’s callers"),
      N_ ("dwarf[,BYTES]|fp|none") },
    { "frame-pointers", 'g', G_OPTION_FLAG_NO_ARG, call, on_call_graph,
      N_ ("The same as --call-graph fp") },
    { "branch-any", 'b', 0, G_OPTION_ARG_NONE, &spec->branches, N_ ("Sample taken branches too") },
    { "off-cpu", 0, 0, G_OPTION_ARG_NONE, &spec->off_cpu, N_ ("Measure time spent waiting too") },
    { "duration", 0, 0, call, on_duration, N_ ("Stop after this time"), N_ ("SECONDS") },
    { "unlock", 0, 0, G_OPTION_ARG_NONE, &spec->unlock,
      N_ ("Ask for permission to measure the kernel, if that is needed") },
    G_OPTION_ENTRY_NULL,
  };

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_add_entries (group, entries);
  return group;
}

gboolean
hl_capture_options_finish (HlCaptureSpec *spec, char *const *arguments, GError **error)
{
  if (arguments != NULL && g_strcmp0 (arguments[0], "--") == 0)
    arguments++;
  if (arguments != NULL && arguments[0] != NULL)
    {
      g_strfreev (spec->command);
      spec->command = g_strdupv ((char **) arguments);
    }

  if (hl_capture_spec_has_target (spec))
    return TRUE;
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                       _ ("Give a command after “--”, or one of -p, -t, -a, -u and -G."));
  return FALSE;
}

#define SHORT_FLAGS "KUZabgz"
#define SHORT_OPTIONS_WITH_VALUES "CEFGcdeiopstu"

GStrv
hl_options_dup_detached (char *const *argv, gboolean takes_command)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  gboolean command_is_marked = !takes_command || g_strv_contains ((const char *const *) argv, "--");

  g_strv_builder_add (words, *argv++);
  while (*argv != NULL && !g_str_equal (*argv, "--") && ((*argv)[0] == '-' || command_is_marked))
    {
      const char *word = *argv++;
      const char *letter = word[0] == '-' ? word + 1 + strspn (word + 1, SHORT_FLAGS) : "";
      gboolean takes_value = *letter != '\0' && strchr (SHORT_OPTIONS_WITH_VALUES, *letter) != NULL;
      g_autofree char *option = takes_value ? g_strndup (word, letter + 1 - word) : g_strdup (word);

      g_strv_builder_add (words, option);
      if (takes_value && letter[1] != '\0')
        g_strv_builder_add (words, letter + 1);
      else if (*argv != NULL && takes_value)
        g_strv_builder_add (words, *argv++);
    }
  g_strv_builder_addv (words, (const char **) argv);
  return g_strv_builder_end (words);
}
