#include "events/pmu.h"

#include "events/span.h"

#include <dirent.h>

static gboolean
is_plain_name (const char *name)
{
  return name[0] != '\0' && name[0] != '.' && strchr (name, '/') == NULL;
}

char *
hl_pmu_dup_file (HlEventSources *sources, const char *pmu, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (hl_event_sources_get_pmu_folder (sources), pmu,
                                            folder != NULL ? folder : "", name, NULL);
  char *contents;

  if (!is_plain_name (pmu) || !is_plain_name (name)
      || !g_file_get_contents (path, &contents, NULL, NULL))
    return NULL;
  return g_strstrip (contents);
}

/* Files such as "energy-pkg.unit" describe an alias. */
static gboolean
describes_alias (const char *name)
{
  static const char *const suffixes[] = { ".unit", ".scale", ".per-pkg", ".snapshot", NULL };
  const char *suffix = strrchr (name, '.');

  return suffix != NULL && g_strv_contains (suffixes, suffix);
}

static GStrv
dup_listing (HlEventSources *sources, const char *pmu, const char *folder)
{
  g_autofree char *path =
      g_build_filename (hl_event_sources_get_pmu_folder (sources), pmu, folder, NULL);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  struct dirent **entries = NULL;
  int n_entries = scandir (path, &entries, NULL, versionsort);

  for (int i = 0; i < n_entries; i++)
    {
      if (is_plain_name (entries[i]->d_name) && !describes_alias (entries[i]->d_name))
        g_strv_builder_add (names, entries[i]->d_name);
      free (entries[i]);
    }
  free (entries);
  return g_strv_builder_end (names);
}

GStrv
hl_pmus_dup_names (HlEventSources *sources)
{
  return dup_listing (sources, NULL, NULL);
}

GStrv
hl_pmu_dup_aliases (HlEventSources *sources, const char *pmu)
{
  return dup_listing (sources, pmu, "events");
}

GStrv
hl_pmu_dup_terms (HlEventSources *sources, const char *pmu)
{
  return dup_listing (sources, pmu, "format");
}

static gboolean
is_copy_of (const char *pmu, const char *name)
{
  if (!g_str_has_prefix (pmu, name) && g_str_has_prefix (pmu, "uncore_"))
    pmu += strlen ("uncore_");
  if (!g_str_has_prefix (pmu, name))
    return FALSE;

  const char *suffix = pmu + strlen (name);
  return suffix[strspn (suffix, "_" G_CSET_DIGITS)] == '\0';
}

GStrv
hl_pmus_dup_matching (HlEventSources *sources, const char *name)
{
  g_auto (GStrv) pmus = hl_pmus_dup_names (sources);
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();

  if (g_strv_contains ((const char *const *) pmus, name))
    g_strv_builder_add (found, name);
  else
    for (char **pmu = pmus; *pmu != NULL; pmu++)
      if (is_copy_of (*pmu, name))
        g_strv_builder_add (found, *pmu);
  return g_strv_builder_end (found);
}

static GStrv
dup_pmus_with_file (HlEventSources *sources, const char *folder, const char *name)
{
  g_auto (GStrv) pmus = hl_pmus_dup_names (sources);
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();

  for (char **pmu = pmus; *pmu != NULL; pmu++)
    {
      g_autofree char *contents = hl_pmu_dup_file (sources, *pmu, folder, name);

      if (contents != NULL)
        g_strv_builder_add (found, *pmu);
    }
  return g_strv_builder_end (found);
}

GStrv
hl_pmus_dup_with_alias (HlEventSources *sources, const char *alias)
{
  return dup_pmus_with_file (sources, "events", alias);
}

GStrv
hl_pmus_dup_hybrid (HlEventSources *sources)
{
  GStrv pmus = dup_pmus_with_file (sources, NULL, "cpus");

  if (g_strv_length (pmus) == 1)
    g_clear_pointer (&pmus[0], g_free);
  return pmus;
}

gboolean
hl_pmus_have_core (HlEventSources *sources)
{
  g_auto (GStrv) core_types = dup_pmus_with_file (sources, NULL, "cpus");
  g_autofree char *only_type = hl_pmu_dup_file (sources, "cpu", NULL, "type");

  return core_types[0] != NULL || only_type != NULL;
}

HlFormatResult
hl_pmu_format_apply (const char *format, guint64 value, struct perf_event_attr *attr)
{
  HlSpan field = hl_scan_run (&format, HL_WORD_CHARACTERS);
  __u64 *config = hl_span_equal (field, "config")    ? &attr->config
                  : hl_span_equal (field, "config1") ? &attr->config1
                  : hl_span_equal (field, "config2") ? &attr->config2
                                                     : NULL;

  if (config == NULL || !hl_scan_token (&format, ":"))
    return HL_FORMAT_UNUSABLE;
  do
    {
      guint64 first, last;

      if (!hl_span_to_number (hl_scan_run (&format, G_CSET_DIGITS), &first))
        return HL_FORMAT_UNUSABLE;
      last = first;
      if ((hl_scan_token (&format, "-")
           && !hl_span_to_number (hl_scan_run (&format, G_CSET_DIGITS), &last))
          || last > 63)
        return HL_FORMAT_UNUSABLE;
      for (guint64 bit = first; bit <= last; bit++, value >>= 1)
        *config = (*config & ~(1ULL << bit)) | (value & 1) << bit;
    }
  while (hl_scan_token (&format, ","));
  return value == 0 ? HL_FORMAT_APPLIED : HL_FORMAT_VALUE_TOO_BIG;
}
