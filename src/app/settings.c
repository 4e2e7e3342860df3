#include "app/settings.h"

static char *
dup_beside_program (const char *name)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program ? program : ".");

  return g_build_filename (folder, name, NULL);
}

char *
hl_settings_dup_linked_folder (const char *name)
{
  g_autofree char *link = dup_beside_program (name);

  return g_file_read_link (link, NULL);
}

/* In the build folder the schema lies beside the program, and wins over an installed one. */
static GSettings *
open_settings (void)
{
  g_autofree char *folder = dup_beside_program (".");
  g_autoptr (GSettingsSchema) schema = NULL;
  GSettingsSchemaSource *source =
      g_settings_schema_source_new_from_directory (folder, NULL, FALSE, NULL);

  if (source)
    {
      schema = g_settings_schema_source_lookup (source, HL_APPLICATION_ID, FALSE);
      g_settings_schema_source_unref (source);
    }
  return schema ? g_settings_new_full (schema, NULL, NULL) : g_settings_new (HL_APPLICATION_ID);
}

GSettings *
hl_settings_get (void)
{
  static GSettings *settings;

  if (!settings)
    settings = open_settings ();
  return settings;
}
