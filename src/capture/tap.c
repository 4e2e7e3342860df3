#include "capture/tap.h"

#include "base/text.h"
#include "capture/client.h"
#include "capture/error.h"
#include "events/cgroup.h"

#include <glib/gi18n.h>

struct HlTap
{
  HlEventSet *set; /* or else */
  HlClient *client;
  GPtrArray *client_rings;

  GVariant *description;
  HlOpenEvent *events;
  guint n_events;
};

/* What all attempts at opening one spec share. */
typedef struct
{
  HlOpenRequest request;
  GCancellable *cancellable;
  gboolean wants_kernel;
  gboolean fits_user_only, fits_own;
} Opening;

typedef enum
{
  DIRECTLY,
  BY_HELPER,
  BY_HELPER_ASKING,
} Route;

void
hl_tap_free (HlTap *tap)
{
  g_clear_pointer (&tap->set, hl_event_set_free);
  g_clear_pointer (&tap->client_rings, g_ptr_array_unref);
  g_clear_pointer (&tap->client, hl_client_free);
  g_clear_pointer (&tap->description, g_variant_unref);
  g_free (tap->events);
  g_free (tap);
}

GVariant *
hl_tap_dup_member (const HlTap *tap, guint member)
{
  return g_variant_get_child_value (tap->description, member);
}

static void
read_events (HlTap *tap)
{
  g_autoptr (GVariant) events = hl_tap_dup_member (tap, HL_DESCRIPTION_EVENTS);

  tap->n_events = g_variant_n_children (events);
  tap->events = g_new0 (HlOpenEvent, tap->n_events);
  for (guint i = 0; i < tap->n_events; i++)
    {
      HlOpenEvent *event = &tap->events[i];
      g_autoptr (GVariant) attr = NULL;

      g_variant_get_child (events, i, "(&siub@ay)", &event->name, &event->option, &event->leader,
                           &event->supported, &attr);
      event->name = hl_text_intern_printable (event->name, -1);
      event->attr.size = MIN (g_variant_get_size (attr), sizeof event->attr);
      memcpy (&event->attr, g_variant_get_data (attr), event->attr.size);
      event->attr.size = sizeof event->attr;
    }
}

static gboolean
map_client_rings (HlTap *tap, GError **error)
{
  g_autoptr (GArray) fds = g_array_new (FALSE, FALSE, sizeof (int));
  guint32 n_rings;
  guint64 ring_bytes;
  gboolean sound = TRUE;

  g_variant_get_child (tap->description, HL_DESCRIPTION_N_RINGS, "u", &n_rings);
  g_variant_get_child (tap->description, HL_DESCRIPTION_RING_BYTES, "t", &ring_bytes);
  while (sound && fds->len < n_rings)
    sound = hl_client_fetch_rings (tap->client, fds, error);

  tap->client_rings = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_ring_free);
  for (guint i = 0; i < fds->len; i++)
    {
      HlRing *ring = hl_ring_map (g_array_index (fds, int, i), ring_bytes, sound ? error : NULL);

      sound &= ring != NULL;
      if (ring != NULL)
        g_ptr_array_add (tap->client_rings, ring);
    }
  return sound;
}

/* Only the helper could see that a tracepoint or its filter is wrong. Finding the mistake here as
 * well gives it its place in the text, and the user's language. */
static void
refine_mistake (HlClient *client, const HlOpenRequest *request, GError **error)
{
  g_autoptr (GError) mistake = NULL;

  if (!g_error_matches (*error, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_INVALID)
      || hl_event_sources_get_tracepoints (request->sources) != NULL
      || !hl_client_supply_tracepoints (client, request->sources,
                                        (const char *const *) request->spec->events, NULL, NULL))
    return;

  g_autoptr (HlPlan) plan = hl_plan_new (request->spec, request->flags, request->sources, &mistake);
  if (plan == NULL && mistake->domain == HL_EVENT_ERROR)
    {
      g_clear_error (error);
      g_propagate_error (error, g_steal_pointer (&mistake));
    }
}

/* Replaces @error, which may not be NULL. */
static HlTap *
attempt (const Opening *opening, Route route, HlOpenFlags flags, GError **error)
{
  g_autoptr (HlTap) tap = g_new0 (HlTap, 1);
  HlOpenRequest request = opening->request;

  g_clear_error (error);
  request.flags |= flags;
  if (route == DIRECTLY)
    tap->set = hl_event_set_open (&request, &tap->description, error);
  else if ((tap->client = hl_client_new (route == BY_HELPER_ASKING, opening->cancellable, error)))
    {
      tap->description = hl_client_open (tap->client, request.spec, request.flags,
                                         request.cgroup_fd, opening->cancellable, error);
      if (tap->description == NULL)
        refine_mistake (tap->client, &request, error);
      else if (!map_client_rings (tap, error))
        return NULL;
    }

  if (tap->description == NULL)
    return NULL;
  read_events (tap);
  return g_steal_pointer (&tap);
}

static gboolean
lacks_permission (const GError *error)
{
  return g_error_matches (error, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_DENIED)
         || g_error_matches (error, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_NO_HELPER);
}

static void
assess (Opening *opening)
{
  const HlOpenRequest *request = &opening->request;
  const HlCaptureSpec *spec = request->spec;
  g_autoptr (HlPlan) user_only =
      hl_plan_new (spec, request->flags | HL_OPEN_USER_ONLY, request->sources, NULL);
  g_autoptr (HlPlan) own = hl_plan_new (spec, request->flags | HL_OPEN_OWN, request->sources, NULL);

  opening->wants_kernel = user_only == NULL || (user_only->fallbacks & HL_FALLBACK_USER_ONLY);
  opening->fits_user_only = user_only != NULL;
  opening->fits_own = own != NULL;
  for (guint i = 0; i < spec->ids->len && opening->fits_own; i++)
    opening->fits_own = !hl_task_is_foreign (g_array_index (spec->ids, gint32, i));
}

/* From the most to the least that needs no password, and then the least that needs one. */
static HlTap *
open_with_less_than_root (Opening *opening, GError **error)
{
  const HlCaptureSpec *spec = opening->request.spec;

  assess (opening);
  if (spec->unlock && opening->wants_kernel)
    return attempt (opening, BY_HELPER_ASKING, 0, error);

  const struct
  {
    gboolean applies;
    Route route;
    HlOpenFlags flags;
  } steps[] = {
    { opening->wants_kernel, BY_HELPER, 0 },
    { opening->fits_own, BY_HELPER, HL_OPEN_OWN },
    { opening->fits_user_only, DIRECTLY, HL_OPEN_USER_ONLY },
    { TRUE, BY_HELPER_ASKING, opening->fits_own ? HL_OPEN_OWN : 0 },
  };
  HlTap *tap = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (steps) && lacks_permission (*error); i++)
    if (steps[i].applies)
      tap = attempt (opening, steps[i].route, steps[i].flags, error);

  if (tap == NULL && spec->off_cpu && opening->fits_user_only && lacks_permission (*error))
    {
      g_autoptr (GError) ignored = NULL;

      tap = attempt (opening, DIRECTLY, HL_OPEN_USER_ONLY | HL_OPEN_BARE_WAITS, &ignored);
    }
  return tap;
}

HlTap *
hl_tap_open (const HlCaptureSpec *spec, HlOpenFlags flags, GCancellable *cancellable,
             GError **error)
{
  g_autoptr (HlEventSources) sources = hl_event_sources_new (NULL, NULL);
  g_autoptr (GError) failure = NULL;
  Opening opening = {
    .request = { spec, flags, -1, sources, NULL, G_MAXUINT, G_MAXUINT, G_MAXSIZE },
    .cancellable = cancellable,
  };

  if (spec->target == HL_TARGET_CGROUP
      && (opening.request.cgroup_fd = hl_cgroup_open (spec->cgroup ?: "")) < 0)
    {
      hl_capture_fail (error, HL_CAPTURE_ERROR_NO_TARGET, spec->cgroup,
                       _ ("There is no such control group."));
      return NULL;
    }

  HlTap *tap = attempt (&opening, DIRECTLY, 0, &failure);
  if (lacks_permission (failure))
    tap = open_with_less_than_root (&opening, &failure);

  if (opening.request.cgroup_fd >= 0)
    close (opening.request.cgroup_fd);
  if (tap == NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return tap;
}

const HlOpenEvent *
hl_tap_get_events (const HlTap *tap, guint *n_events)
{
  *n_events = tap->n_events;
  return tap->events;
}

HlFallbacks
hl_tap_get_fallbacks (const HlTap *tap)
{
  guint32 fallbacks;

  g_variant_get_child (tap->description, HL_DESCRIPTION_FALLBACKS, "u", &fallbacks);
  return fallbacks;
}

const GPtrArray *
hl_tap_get_rings (const HlTap *tap)
{
  return tap->set != NULL ? hl_event_set_get_rings (tap->set) : tap->client_rings;
}

int
hl_tap_get_lifeline (const HlTap *tap)
{
  return tap->set != NULL ? -1 : hl_client_get_lifeline (tap->client);
}

int
hl_tap_steal_kallsyms (HlTap *tap)
{
  return tap->set != NULL ? hl_event_set_open_kallsyms (tap->set)
                          : hl_client_steal_kallsyms (tap->client);
}

gboolean
hl_tap_enable (HlTap *tap, gboolean enabled, GError **error)
{
  if (tap->set == NULL)
    return hl_client_enable (tap->client, enabled, error);
  hl_event_set_enable (tap->set, enabled);
  return TRUE;
}

HlReading *
hl_tap_read (HlTap *tap, GError **error)
{
  g_autoptr (GVariant) readings = tap->set != NULL
                                      ? g_variant_ref_sink (hl_event_set_read (tap->set))
                                      : hl_client_read (tap->client, error);

  if (readings == NULL)
    return NULL;
  if (g_variant_n_children (readings) != tap->n_events)
    {
      hl_client_fail_lost (error);
      return NULL;
    }
  return g_memdup2 (g_variant_get_data (readings), g_variant_get_size (readings));
}

GVariant *
hl_tap_revive (HlTap *tap, GError **error)
{
  return tap->set != NULL ? g_variant_ref_sink (hl_event_set_revive (tap->set))
                          : hl_client_revive (tap->client, error);
}
