#include "capture/client.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/options.h"
#include "events/catalogue.h"

#include <glib/gi18n.h>
#include <stdio.h>

#define NAME_WIDTH 38

static void
print_entry (const HlCatalogueEntry *entry)
{
  g_autofree char *names = g_strjoin (", ", entry->name, entry->alias, NULL);
  const char *availability = hl_event_availability_get_title (entry->availability);

  printf ("  %-*s %s", NAME_WIDTH, names, entry->description);
  if (availability != NULL)
    printf (" [%s]", availability);
  putchar ('\n');
}

static void
print_text (GPtrArray *entries)
{
  const HlCatalogueEntry *previous = NULL;

  for (guint i = 0; i < entries->len; previous = entries->pdata[i++])
    {
      const HlCatalogueEntry *entry = entries->pdata[i];

      if (previous == NULL || previous->kind != entry->kind)
        printf ("%s%s\n", previous != NULL ? "\n" : "", hl_event_kind_get_title (entry->kind));
      print_entry (entry);
    }
}

static void
print_json (GPtrArray *entries)
{
  static const char *const kinds[] = { "hardware", "software", "cache", "pmu", "tracepoint" };
  static const char *const availabilities[] = { "ready", "needs-permission", "unsupported" };
  g_autoptr (JsonObject) result = json_object_new ();
  JsonArray *events = hl_json_add_array (result, "events");

  for (guint i = 0; i < entries->len; i++)
    {
      const HlCatalogueEntry *entry = entries->pdata[i];
      JsonObject *event = hl_json_append_object (events);

      json_object_set_string_member (event, "name", entry->name);
      json_object_set_string_member (event, "kind", kinds[entry->kind]);
      json_object_set_string_member (event, "availability", availabilities[entry->availability]);
      json_object_set_string_member (event, "description", entry->description);
    }
  hl_json_print (result);
}

/* Asks the helper for the tracepoints if need be, and for a password only with @unlock. */
static HlEventSources *
open_sources (gboolean unlock)
{
  HlEventSources *sources = hl_event_sources_new (NULL, NULL);
  g_autoptr (GError) error = NULL;

  if (hl_event_sources_get_tracepoints (sources) != NULL)
    return sources;

  g_autoptr (HlClient) client = hl_client_new (unlock, NULL, &error);
  if (client == NULL || !hl_client_supply_tracepoints (client, sources, NULL, NULL, &error))
    hl_cli_notify ("%s", unlock ? error->message
                                : _ ("Listing tracepoints needs permission; add --unlock to ask"));
  return sources;
}

int
hl_cli_list (int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context = hl_cli_context_new (
      argv[0], _ ("[PATTERN]"),
      _ ("Lists the events that match some words or a shell pattern, and whether they work here."));
  g_auto (GStrv) words = NULL;
  gboolean json = FALSE, unlock = FALSE;
  const GOptionEntry options[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &json, N_ ("Print JSON") },
    { "unlock", 0, 0, G_OPTION_ARG_NONE, &unlock, N_ ("Ask for permission to list tracepoints") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &words },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_add_main_entries (context, options, GETTEXT_PACKAGE);
  if (!hl_cli_parse (context, argc, argv, 0, error))
    return EXIT_FAILURE;

  g_autofree char *search = words != NULL ? g_strjoinv (" ", words) : g_strdup ("");
  g_autoptr (HlEventSources) sources = open_sources (unlock);
  g_autoptr (GPtrArray) catalogue = hl_catalogue_new (sources);
  g_autoptr (GPtrArray) matches = g_ptr_array_new ();

  for (guint i = 0; i < catalogue->len; i++)
    if (hl_catalogue_entry_matches (catalogue->pdata[i], search))
      g_ptr_array_add (matches, catalogue->pdata[i]);
  if (json)
    print_json (matches);
  else
    print_text (matches);

  if (matches->len == 0)
    hl_cli_notify (_ ("No event matches “%s”"), search);
  return EXIT_SUCCESS;
}
