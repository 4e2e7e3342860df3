#include "source/mappings.h"

#include "source/text.h"

#include <string.h>

#define MAX_MAPPINGS 100

static gint generation;

static char *
dup_store_path (void)
{
  return g_build_filename (g_get_user_config_dir (), "hotline", "source-paths", NULL);
}

/* Pairs of a prefix and what replaces it. As byte strings they can hold any path. */
static GVariant *
load (void)
{
  g_autofree char *path = dup_store_path ();
  g_autofree char *text = NULL;
  GVariant *mappings = NULL;

  if (g_file_get_contents (path, &text, NULL, NULL))
    mappings = g_variant_parse (G_VARIANT_TYPE ("a(ayay)"), text, NULL, NULL, NULL);
  return mappings ? mappings : g_variant_ref_sink (g_variant_new ("a(ayay)", NULL));
}

static gboolean
save (GVariant *mappings, GError **error)
{
  g_autofree char *path = dup_store_path ();
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *text = g_variant_print (mappings, FALSE);

  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents (path, text, -1, error);
}

/* Cuts off the names that both paths end in, along with the slash before them. */
static void
drop_common_tail (char *from, char *to)
{
  for (;;)
    {
      char *from_slash = strrchr (from, '/');
      char *to_slash = strrchr (to, '/');

      if (!to_slash || strcmp (from_slash ? from_slash + 1 : from, to_slash + 1) != 0)
        return;
      /* An empty prefix stands for every relative path, so an absolute one keeps a folder. */
      if (from_slash == from || *from == '\0')
        return;
      *(from_slash ? from_slash : from) = '\0';
      *to_slash = '\0';
    }
}

gboolean
hl_source_mappings_learn (const char *file, const char *path, GError **error)
{
  g_autoptr (HlSourceText) text = hl_source_text_new_for_path (path, NULL, error);
  g_auto (GVariantBuilder) builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ayay)"));
  g_autoptr (GVariant) before = load ();
  g_autoptr (GVariant) after = NULL;
  g_autofree char *from = g_strdup (file);
  g_autofree char *to = g_canonicalize_filename (path, NULL);

  if (!text)
    return FALSE;

  drop_common_tail (from, to);
  g_variant_builder_add (&builder, "(^ay^ay)", from, to);
  for (gsize i = 0; i < MIN (g_variant_n_children (before), MAX_MAPPINGS - 1); i++)
    {
      const char *old_from, *old_to;

      g_variant_get_child (before, i, "(^&ay^&ay)", &old_from, &old_to);
      if (strcmp (old_from, from) != 0 || strcmp (old_to, to) != 0)
        g_variant_builder_add (&builder, "(^ay^ay)", old_from, old_to);
    }

  after = g_variant_ref_sink (g_variant_builder_end (&builder));
  if (!save (after, error))
    return FALSE;
  g_atomic_int_inc (&generation);
  return TRUE;
}

void
hl_source_mappings_apply (const char *file, GPtrArray *paths)
{
  g_autoptr (GVariant) mappings = load ();

  for (gsize i = 0; i < g_variant_n_children (mappings); i++)
    {
      const char *from, *to;

      g_variant_get_child (mappings, i, "(^&ay^&ay)", &from, &to);
      if (*from == '\0' && !g_path_is_absolute (file))
        g_ptr_array_add (paths, g_strconcat (to, "/", file, NULL));
      else if (*from != '\0' && g_str_has_prefix (file, from) && strchr ("/", file[strlen (from)]))
        g_ptr_array_add (paths, g_strconcat (to, file + strlen (from), NULL));
    }
}

guint
hl_source_mappings_get_generation (void)
{
  return g_atomic_int_get (&generation);
}
