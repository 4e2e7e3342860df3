#include "events/sources.h"

#include "events/span.h"

#include <sys/mount.h>
#include <unistd.h>

struct HlEventSources
{
  char *pmu_folder;
  char *tracefs_folder; /* NULL until it is first needed */
  int mount_fd;
  GStrv tracepoints;
  GHashTable *formats; /* by name */
};

HlEventSources *
hl_event_sources_new (const char *pmu_folder, const char *tracefs_folder)
{
  HlEventSources *sources = g_new0 (HlEventSources, 1);

  sources->pmu_folder =
      g_strdup (pmu_folder != NULL ? pmu_folder : "/sys/bus/event_source/devices");
  sources->tracefs_folder = g_strdup (tracefs_folder);
  sources->mount_fd = -1;
  sources->formats = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return sources;
}

void
hl_event_sources_free (HlEventSources *sources)
{
  if (sources->mount_fd >= 0)
    close (sources->mount_fd);
  g_free (sources->pmu_folder);
  g_free (sources->tracefs_folder);
  g_strfreev (sources->tracepoints);
  g_hash_table_unref (sources->formats);
  g_free (sources);
}

const char *
hl_event_sources_get_pmu_folder (HlEventSources *sources)
{
  return sources->pmu_folder;
}

static int
mount_detached_tracefs (void)
{
  int context = fsopen ("tracefs", FSOPEN_CLOEXEC), mount_fd = -1;

  if (context < 0)
    return -1;
  if (fsconfig (context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
    mount_fd = fsmount (context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
  close (context);
  return mount_fd;
}

static const char *
get_tracefs_folder (HlEventSources *sources)
{
  if (sources->tracefs_folder == NULL)
    {
      if (access ("/sys/kernel/tracing/events", F_OK) != 0)
        sources->mount_fd = mount_detached_tracefs ();
      sources->tracefs_folder = sources->mount_fd >= 0
                                    ? g_strdup_printf ("/proc/self/fd/%d", sources->mount_fd)
                                    : g_strdup ("/sys/kernel/tracing");
    }
  return sources->tracefs_folder;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

const char *const *
hl_event_sources_get_tracepoints (HlEventSources *sources)
{
  if (sources->tracepoints == NULL)
    {
      g_autofree char *path =
          g_build_filename (get_tracefs_folder (sources), "available_events", NULL);
      g_autofree char *list = NULL;

      if (!g_file_get_contents (path, &list, NULL, NULL))
        return NULL;
      sources->tracepoints = g_strsplit (g_strstrip (list), "\n", -1);
      qsort (sources->tracepoints, g_strv_length (sources->tracepoints), sizeof (char *),
             compare_names);
    }
  return (const char *const *) sources->tracepoints;
}

const char *
hl_event_sources_get_format (HlEventSources *sources, const char *name)
{
  char *format = g_hash_table_lookup (sources->formats, name);

  /* Without dots and slashes, a name cannot lead out of tracefs. */
  if (format != NULL || name[strspn (name, HL_WORD_CHARACTERS "-:")] != '\0')
    return format;

  g_auto (GStrv) words = g_strsplit (name, ":", 2);
  if (g_strv_length (words) != 2)
    return NULL;

  g_autofree char *path =
      g_build_filename (get_tracefs_folder (sources), "events", words[0], words[1], "format", NULL);
  if (g_file_get_contents (path, &format, NULL, NULL))
    g_hash_table_insert (sources->formats, g_strdup (name), format);
  return format;
}

void
hl_event_sources_supply_tracepoints (HlEventSources *sources, const char *const *names)
{
  g_strfreev (sources->tracepoints);
  sources->tracepoints = g_strdupv ((GStrv) names);
}

void
hl_event_sources_supply_format (HlEventSources *sources, const char *name, const char *format)
{
  g_hash_table_insert (sources->formats, g_strdup (name), g_strdup (format));
}

void
hl_event_sources_supply_from (HlEventSources *sources, HlEventSources *other)
{
  GHashTableIter iter;
  gpointer name, format;

  hl_event_sources_supply_tracepoints (sources, hl_event_sources_get_tracepoints (other));
  g_hash_table_iter_init (&iter, other->formats);
  while (g_hash_table_iter_next (&iter, &name, &format))
    hl_event_sources_supply_format (sources, name, format);
}
