#include "events/catalogue.h"

#include "events/descriptions.h"
#include "events/event.h"
#include "events/name.h"
#include "events/pmu.h"

#include <fnmatch.h>
#include <glib/gi18n-lib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void
entry_free (gpointer data)
{
  HlCatalogueEntry *entry = data;

  g_free (entry->name);
  g_free (entry->description);
  g_free (entry);
}

static void
add_entry (GPtrArray *catalogue, HlCatalogueEntry entry)
{
  g_ptr_array_add (catalogue, g_memdup2 (&entry, sizeof entry));
}

/* 0, or why the kernel will not open it. */
static int
try_to_open (const HlEvent *event, const HlEventPart *part)
{
  struct perf_event_attr attr = part->attr;
  int cpu = event->system_wide ? (int) g_ascii_strtoll (part->cpus, NULL, 10) : -1;

  attr.disabled = TRUE;

  int fd = syscall (SYS_perf_event_open, &attr, event->system_wide ? -1 : 0, cpu, -1,
                    PERF_FLAG_FD_CLOEXEC);
  if (fd < 0)
    return errno;
  close (fd);
  return 0;
}

static HlEventAvailability
probe (HlEventSources *sources, const char *name, const char *modifiers)
{
  g_autofree char *text = g_strconcat (name, modifiers, NULL);
  g_autoptr (GPtrArray) events = hl_events_new ();
  HlEventAvailability best = HL_EVENT_UNSUPPORTED;

  if (!hl_events_parse (events, sources, text, NULL, NULL))
    return HL_EVENT_UNSUPPORTED;

  const HlEvent *event = events->pdata[0];
  for (guint i = 0; i < event->n_parts && best != HL_EVENT_READY; i++)
    {
      int refusal = try_to_open (event, &event->parts[i]);

      if (refusal == 0)
        best = HL_EVENT_READY;
      else if (refusal == EACCES || refusal == EPERM)
        best = HL_EVENT_NEEDS_PERMISSION;
    }
  return best;
}

/* A kernel that refuses everything says nothing of the hardware, but sysfs still does. */
HlEventAvailability
hl_catalogue_probe_hardware (HlEventSources *sources, const char *name)
{
  HlEventAvailability availability = probe (sources, name, ":u");

  if (availability == HL_EVENT_NEEDS_PERMISSION && !hl_pmus_have_core (sources))
    return HL_EVENT_UNSUPPORTED;
  return availability;
}

static void
add_generic (GPtrArray *catalogue, HlEventSources *sources)
{
  for (const HlGenericEvent *event = hl_generic_events_get (); event->name != NULL; event++)
    {
      gboolean hardware = event->type == PERF_TYPE_HARDWARE;
      gboolean only_in_kernel = event->config == PERF_COUNT_SW_CONTEXT_SWITCHES
                                || event->config == PERF_COUNT_SW_CPU_MIGRATIONS
                                || event->config == PERF_COUNT_SW_CGROUP_SWITCHES;

      add_entry (catalogue,
                 (HlCatalogueEntry){
                     g_strdup (event->name), event->alias, g_strdup (_ (event->description)),
                     hardware ? HL_EVENT_KIND_HARDWARE : HL_EVENT_KIND_SOFTWARE,
                     hardware ? hl_catalogue_probe_hardware (sources, event->name)
                              : probe (sources, event->name, only_in_kernel ? "" : ":u") });
    }
}

static void
add_caches (GPtrArray *catalogue, HlEventSources *sources)
{
  g_auto (GStrv) names = hl_cache_events_dup_names ();

  for (char **name = names; *name != NULL; name++)
    {
      struct perf_event_attr attr;

      hl_event_name_to_attr (*name, &attr);
      add_entry (catalogue,
                 (HlCatalogueEntry){ g_strdup (*name), NULL, hl_describe_cache_event (attr.config),
                                     HL_EVENT_KIND_CACHE,
                                     hl_catalogue_probe_hardware (sources, *name) });
    }
}

static void
add_pmu (GPtrArray *catalogue, HlEventSources *sources, const char *pmu)
{
  g_auto (GStrv) aliases = hl_pmu_dup_aliases (sources, pmu);

  for (char **alias = aliases; *alias != NULL; alias++)
    {
      g_autofree char *terms = hl_pmu_dup_file (sources, pmu, "events", *alias);
      char *name = g_strdup_printf ("%s/%s/", pmu, *alias);
      HlEventAvailability availability = probe (sources, name, "");

      if (availability == HL_EVENT_NEEDS_PERMISSION)
        availability = MIN (availability, probe (sources, name, "u"));
      add_entry (catalogue,
                 (HlCatalogueEntry){
                     name, NULL, g_strdup_printf (_ ("Counted by the unit “%s” as %s"), pmu, terms),
                     HL_EVENT_KIND_PMU, availability });
    }
}

static void
add_tracepoints (GPtrArray *catalogue, HlEventSources *sources)
{
  const char *const *names = hl_event_sources_get_tracepoints (sources);

  /* Closing a tracepoint takes tens of milliseconds, and all need the same: to see the kernel. */
  HlEventAvailability availability = probe (sources, "dummy", ":k");

  for (; names != NULL && *names != NULL; names++)
    add_entry (catalogue,
               (HlCatalogueEntry){ g_strdup (*names), NULL, hl_describe_tracepoint (*names),
                                   HL_EVENT_KIND_TRACEPOINT, availability });
}

GPtrArray *
hl_catalogue_new (HlEventSources *sources)
{
  GPtrArray *catalogue = g_ptr_array_new_with_free_func (entry_free);
  g_auto (GStrv) pmus = hl_pmus_dup_names (sources);

  add_generic (catalogue, sources);
  add_caches (catalogue, sources);
  for (char **pmu = pmus; *pmu != NULL; pmu++)
    add_pmu (catalogue, sources, *pmu);
  add_tracepoints (catalogue, sources);
  return catalogue;
}

gboolean
hl_catalogue_entry_matches (const HlCatalogueEntry *entry, const char *search)
{
  if (strpbrk (search, "*?[") != NULL)
    return fnmatch (search, entry->name, FNM_CASEFOLD) == 0;

  g_autofree char *text = g_strjoin (" ", entry->name, hl_event_kind_get_title (entry->kind),
                                     entry->description, entry->alias, NULL);
  g_autofree char *folded_text = g_utf8_casefold (text, -1);
  g_autofree char *folded_search = g_utf8_casefold (search, -1);
  g_auto (GStrv) words = g_strsplit (folded_search, " ", -1);

  for (char **word = words; *word != NULL; word++)
    if (strstr (folded_text, *word) == NULL)
      return FALSE;
  return TRUE;
}

const char *
hl_event_kind_get_title (HlEventKind kind)
{
  static const char *const titles[] = {
    N_ ("Hardware"), N_ ("Software"), N_ ("Cache"), N_ ("PMU"), N_ ("Tracepoint"),
  };

  return _ (titles[kind]);
}

const char *
hl_event_availability_get_title (HlEventAvailability availability)
{
  if (availability == HL_EVENT_READY)
    return NULL;
  return availability == HL_EVENT_UNSUPPORTED ? _ ("Not on this computer") : _ ("Needs permission");
}
