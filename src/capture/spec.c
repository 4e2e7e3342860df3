#include "capture/spec.h"

#include "capture/error.h"

#include <glib/gi18n.h>

typedef struct
{
  const char *key, *type;
  gsize offset;
  gboolean in_request;
  guint32 max; /* of a "u"; 0 for any */
} Member;

#define AT(member) offsetof (HlCaptureSpec, member)

static const Member members[] = {
  { "events", "as", AT (events), TRUE },
  { "filters", "as", AT (filters), TRUE },
  { "target", "u", AT (target), TRUE, HL_N_TARGETS - 1 },
  { "ids", "ai", AT (ids), TRUE },
  { "cpus", "s", AT (cpus), TRUE },
  { "uid", "u", AT (uid), TRUE },
  { "frequency", "u", AT (frequency_hz), TRUE },
  { "period", "t", AT (period), TRUE },
  { "stack-mode", "u", AT (stack_mode), TRUE, HL_N_STACK_MODES - 1 },
  { "stack-bytes", "u", AT (stack_bytes), TRUE, HL_MAX_STACK_BYTES },
  { "branches", "b", AT (branches), TRUE },
  { "off-cpu", "b", AT (off_cpu), TRUE },
  { "start-paused", "b", AT (start_paused), TRUE },
  { "cgroup", "s", AT (cgroup) },
  { "duration", "d", AT (duration_s) },
  { "unlock", "b", AT (unlock) },
  { "command", "aay", AT (command) },
  { "application", "s", AT (application_id) },
  { "environment", "aay", AT (environment) },
  { "working-folder", "ay", AT (working_folder) },
};

HlCaptureSpec *
hl_capture_spec_new (void)
{
  HlCaptureSpec *spec = g_new0 (HlCaptureSpec, 1);

  hl_capture_spec_clear_events (spec);
  spec->ids = g_array_new (FALSE, FALSE, sizeof (gint32));
  spec->stack_bytes = HL_DEFAULT_STACK_BYTES;
  spec->output_fd = -1;
  return spec;
}

HlCaptureSpec *
hl_capture_spec_copy (const HlCaptureSpec *spec)
{
  HlCaptureSpec *copy = g_memdup2 (spec, sizeof *spec);

  copy->events = g_strdupv (spec->events);
  copy->filters = g_strdupv (spec->filters);
  copy->ids = g_array_copy (spec->ids);
  copy->cpus = g_strdup (spec->cpus);
  copy->cgroup = g_strdup (spec->cgroup);
  copy->command = g_strdupv (spec->command);
  copy->application_id = g_strdup (spec->application_id);
  copy->environment = g_strdupv (spec->environment);
  copy->working_folder = g_strdup (spec->working_folder);
  return copy;
}

void
hl_capture_spec_free (HlCaptureSpec *spec)
{
  g_strfreev (spec->events);
  g_strfreev (spec->filters);
  g_array_unref (spec->ids);
  g_free (spec->cpus);
  g_free (spec->cgroup);
  g_strfreev (spec->command);
  g_free (spec->application_id);
  g_strfreev (spec->environment);
  g_free (spec->working_folder);
  g_free (spec);
}

static void
append_text (GStrv *texts, const char *text)
{
  guint length = g_strv_length (*texts);

  *texts = g_renew (char *, *texts, length + 2);
  (*texts)[length] = g_strdup (text);
  (*texts)[length + 1] = NULL;
}

void
hl_capture_spec_add_event (HlCaptureSpec *spec, const char *events, const char *filter)
{
  append_text (&spec->events, events);
  append_text (&spec->filters, filter != NULL ? filter : "");
}

void
hl_capture_spec_clear_events (HlCaptureSpec *spec)
{
  g_strfreev (spec->events);
  g_strfreev (spec->filters);
  spec->events = g_new0 (char *, 1);
  spec->filters = g_new0 (char *, 1);
}

gboolean
hl_capture_spec_has_target (const HlCaptureSpec *spec)
{
  return spec->target != HL_TARGET_LAUNCH || spec->application_id != NULL
         || (spec->command != NULL && spec->command[0] != NULL);
}

/* Returns NULL for a member that is unset. */
static GVariant *
serialize_member (const HlCaptureSpec *spec, const Member *member)
{
  const void *field = (const char *) spec + member->offset;

  switch (member->type[0])
    {
    case 'b':
      return g_variant_new_boolean (*(const gboolean *) field);
    case 'u':
      return g_variant_new_uint32 (*(const guint32 *) field);
    case 't':
      return g_variant_new_uint64 (*(const guint64 *) field);
    case 'd':
      return g_variant_new_double (*(const double *) field);
    default:
      break;
    }

  const void *pointer = *(void *const *) field;
  if (pointer == NULL)
    return NULL;
  if (g_str_equal (member->type, "s"))
    return g_variant_new_take_string (g_utf8_make_valid (pointer, -1));
  if (g_str_equal (member->type, "ay"))
    return g_variant_new_bytestring (pointer);
  if (g_str_equal (member->type, "as"))
    return g_variant_new_strv (pointer, -1);
  if (g_str_equal (member->type, "aay"))
    return g_variant_new_bytestring_array (pointer, -1);
  return g_variant_new_fixed_array (G_VARIANT_TYPE_INT32, spec->ids->data, spec->ids->len,
                                    sizeof (gint32));
}

static GVariant *
serialize (const HlCaptureSpec *spec, gboolean as_request)
{
  GVariantBuilder builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);

  for (const Member *member = members; member < members + G_N_ELEMENTS (members); member++)
    {
      GVariant *value = member->in_request || !as_request ? serialize_member (spec, member) : NULL;

      if (value != NULL)
        g_variant_builder_add (&builder, "{sv}", member->key, value);
    }
  return g_variant_builder_end (&builder);
}

GVariant *
hl_capture_spec_serialize (const HlCaptureSpec *spec)
{
  return serialize (spec, FALSE);
}

GVariant *
hl_capture_spec_serialize_request (const HlCaptureSpec *spec)
{
  return serialize (spec, TRUE);
}

static gboolean
read_member (HlCaptureSpec *spec, const Member *member, GVariant *value)
{
  void *field = (char *) spec + member->offset;

  if (!g_variant_is_of_type (value, G_VARIANT_TYPE (member->type))
      || (member->max != 0 && g_variant_get_uint32 (value) > member->max))
    return FALSE;

  if (g_str_equal (member->type, "ai"))
    {
      gsize n_ids;
      const gint32 *ids = g_variant_get_fixed_array (value, &n_ids, sizeof (gint32));

      g_array_append_vals (spec->ids, ids, n_ids);
    }
  else if (member->type[0] == 'a')
    {
      g_autofree char *format = g_strconcat ("^", member->type, NULL);

      if (g_str_equal (member->type, "as"))
        g_strfreev (*(GStrv *) field);
      g_variant_get (value, format, field);
    }
  else
    g_variant_get (value, member->type, field);
  return TRUE;
}

/* Returns whether all of @dictionary was usable. */
static gboolean
read_members (HlCaptureSpec *spec, GVariant *dictionary, gboolean as_request)
{
  gsize n_read = 0;

  if (!g_variant_is_of_type (dictionary, G_VARIANT_TYPE_VARDICT))
    return FALSE;

  for (const Member *member = members; member < members + G_N_ELEMENTS (members); member++)
    {
      g_autoptr (GVariant) value = g_variant_lookup_value (dictionary, member->key, NULL);

      if (value != NULL && (member->in_request || !as_request))
        n_read += read_member (spec, member, value);
    }

  if (g_strv_length (spec->events) != g_strv_length (spec->filters))
    {
      hl_capture_spec_clear_events (spec);
      return FALSE;
    }
  return n_read == g_variant_n_children (dictionary);
}

HlCaptureSpec *
hl_capture_spec_deserialize (GVariant *dictionary)
{
  HlCaptureSpec *spec = hl_capture_spec_new ();

  read_members (spec, dictionary, FALSE);
  return spec;
}

HlCaptureSpec *
hl_capture_spec_parse_request (GVariant *dictionary, GError **error)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_new ();

  if (read_members (spec, dictionary, TRUE))
    return g_steal_pointer (&spec);
  hl_capture_fail (error, HL_CAPTURE_ERROR_INVALID, NULL,
                   _ ("The request has a member that the helper does not accept."));
  return NULL;
}
