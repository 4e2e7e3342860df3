#include "service.h"

#include "authority.h"
#include "capture/bus.h"
#include "capture/error.h"
#include "lease.h"

#include <glib/gi18n.h>

#define MAX_WAITING_CALLS 8 /* for each user, as anyone may call before polkit has answered */
#define MAX_CALL_BYTES (1 << 20)

static const char interface_xml[] = "<node><interface name='" HL_HELPER_INTERFACE "'>"
                                    "<method name='Open'>"
                                    "  <arg name='request' type='a{sv}'/>"
                                    "  <arg name='flags' type='u'/>"
                                    "  <arg name='cgroup' type='h'/>"
                                    "  <arg name='description' type='h' direction='out'/>"
                                    "  <arg name='lifeline' type='h' direction='out'/>"
                                    "  <arg name='kallsyms' type='h' direction='out'/>"
                                    "</method>"
                                    "<method name='GetRings'>"
                                    "  <arg name='first' type='u'/>"
                                    "  <arg name='rings' type='ah' direction='out'/>"
                                    "</method>"
                                    "<method name='SetEnabled'>"
                                    "  <arg name='enabled' type='b'/>"
                                    "</method>"
                                    "<method name='Read'>"
                                    "  <arg name='readings' type='a(tttt)' direction='out'/>"
                                    "</method>"
                                    "<method name='Revive'>"
                                    "  <arg name='ids' type='a(tu)' direction='out'/>"
                                    "</method>"
                                    "<method name='GetTracepoints'>"
                                    "  <arg name='events' type='s'/>"
                                    "  <arg name='names' type='as' direction='out'/>"
                                    "  <arg name='formats' type='a{ss}' direction='out'/>"
                                    "</method>"
                                    "</interface></node>";

struct HlService
{
  GDBusConnection *bus;
  guint registration;
  GHashTable *clients; /* by unique bus name */
  HlQuota *quota;
  gboolean called;
};

/* A connection that has asked for something. Counted references, as a check may outlast it. */
typedef struct
{
  HlService *service;
  HlOwner identity;
  guint name_watch;
  GCancellable *gone;
  GDBusMethodInvocation *waiting; /* for polkit */
  HlLease *lease;
} Client;

static void
client_clear (gpointer data)
{
  Client *client = data;

  g_array_unref (client->identity.gids);
  g_object_unref (client->gone);
}

static void
client_dismiss (gpointer data)
{
  Client *client = data;

  g_bus_unwatch_name (client->name_watch);
  g_cancellable_cancel (client->gone);
  g_clear_pointer (&client->lease, hl_lease_free);
  g_rc_box_release_full (client, client_clear);
}

static void
on_client_vanished (GDBusConnection *bus, const char *name, gpointer data)
{
  g_hash_table_remove (((HlService *) data)->clients, name);
}

static Client *
get_client (HlService *service, const char *sender, GError **error)
{
  Client *client = g_hash_table_lookup (service->clients, sender);
  HlOwner identity;

  if (client != NULL || !hl_authority_identify (service->bus, sender, &identity, error))
    return client;

  client = g_rc_box_new (Client);
  *client = (Client){ service, identity, .gone = g_cancellable_new () };
  client->name_watch = g_bus_watch_name_on_connection (
      service->bus, sender, G_BUS_NAME_WATCHER_FLAGS_NONE, NULL, on_client_vanished, service, NULL);
  g_hash_table_insert (service->clients, g_strdup (sender), client);
  return client;
}

/* A @reply of NULL stands for @error, which is taken. */
static void
answer (GDBusMethodInvocation *invocation, GVariant *reply, GUnixFDList *fds, GError *error)
{
  if (reply != NULL)
    {
      g_dbus_method_invocation_return_value_with_unix_fd_list (
          invocation, reply, g_unix_fd_list_get_length (fds) > 0 ? fds : NULL);
      return;
    }

  g_autofree char *message = g_utf8_make_valid (error->message, -1);
  int code = error->domain == HL_CAPTURE_ERROR ? error->code
             : error->domain == HL_EVENT_ERROR ? HL_CAPTURE_ERROR_INVALID
                                               : HL_CAPTURE_ERROR_FAILED;
  g_dbus_method_invocation_return_error_literal (invocation, HL_CAPTURE_ERROR, code, message);
  g_error_free (error);
}

static GVariant *
get_tracepoints (GVariant *arguments)
{
  g_autoptr (HlEventSources) sources = hl_event_sources_new (NULL, NULL);
  const char *const *names = hl_event_sources_get_tracepoints (sources);
  GVariantBuilder formats = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a{ss}"));
  const char *events;

  /* Files are opened by the kernel's own names, never by the caller's text. */
  g_variant_get (arguments, "(&s)", &events);
  for (const char *const *name = names; name != NULL && *name != NULL; name++)
    {
      const char *format =
          strstr (events, *name) != NULL ? hl_event_sources_get_format (sources, *name) : NULL;

      if (format != NULL && g_utf8_validate (format, -1, NULL))
        g_variant_builder_add (&formats, "{ss}", *name, format);
    }
  return g_variant_new ("(@asa{ss})", g_variant_new_strv (names, names != NULL ? -1 : 0), &formats);
}

static gboolean
is_open_call (GDBusMethodInvocation *invocation)
{
  return g_str_equal (g_dbus_method_invocation_get_method_name (invocation), "Open");
}

static void
on_checked (GObject *unused, GAsyncResult *result, gpointer data)
{
  Client *client = data;
  GDBusMethodInvocation *invocation = g_steal_pointer (&client->waiting);
  g_autoptr (GUnixFDList) fds = g_unix_fd_list_new ();
  GVariant *reply = NULL;
  GError *error = NULL;

  /* This fails too if the client has gone. */
  if (hl_authority_check_finish (result, &error))
    {
      if (is_open_call (invocation))
        client->lease = hl_lease_open (invocation, &client->identity, client->service->quota,
                                       &reply, fds, &error);
      else
        reply = get_tracepoints (g_dbus_method_invocation_get_parameters (invocation));
    }
  answer (invocation, reply, fds, error);
  g_rc_box_release_full (client, client_clear);
}

static guint
count_waiting (HlService *service, guint32 uid)
{
  GHashTableIter iter;
  Client *client;
  guint n_waiting = 0;

  g_hash_table_iter_init (&iter, service->clients);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &client))
    n_waiting += client->identity.uid == uid && client->waiting != NULL;
  return n_waiting;
}

static gboolean
begin_check (HlService *service, GDBusMethodInvocation *invocation, GError **error)
{
  Client *client = get_client (service, g_dbus_method_invocation_get_sender (invocation), error);

  if (client == NULL)
    return FALSE;
  if (client->waiting != NULL || (client->lease != NULL && is_open_call (invocation)))
    return hl_capture_fail (error, HL_CAPTURE_ERROR_INVALID, NULL,
                            _ ("A connection may ask for only one thing at a time."));
  if (g_variant_get_size (g_dbus_method_invocation_get_parameters (invocation)) > MAX_CALL_BYTES)
    return hl_capture_fail (error, HL_CAPTURE_ERROR_LIMIT, NULL, _ ("The request is too large."));
  if (count_waiting (service, client->identity.uid) >= MAX_WAITING_CALLS)
    return hl_capture_fail (error, HL_CAPTURE_ERROR_LIMIT, NULL,
                            _ ("Too many of your requests are waiting for a password."));

  client->waiting = invocation;
  hl_authority_check_async (
      invocation, is_open_call (invocation) ? hl_lease_get_action (invocation) : HL_ACTION_SYSTEM,
      client->gone, on_checked, g_rc_box_acquire (client));
  return TRUE;
}

/* There is no way to name a capture: a call can only mean the one of its own connection. */
static GVariant *
use_lease (HlService *service, GDBusMethodInvocation *invocation, GUnixFDList *fds, GError **error)
{
  Client *client =
      g_hash_table_lookup (service->clients, g_dbus_method_invocation_get_sender (invocation));
  const char *method = g_dbus_method_invocation_get_method_name (invocation);
  GVariant *arguments = g_dbus_method_invocation_get_parameters (invocation);
  gboolean enabled;
  guint32 first;

  if (client == NULL || client->lease == NULL)
    {
      hl_capture_fail (error, HL_CAPTURE_ERROR_DENIED, NULL,
                       _ ("This connection has no recording."));
      return NULL;
    }

  if (g_str_equal (method, "Read"))
    return g_variant_new ("(@a(tttt))", hl_event_set_read (hl_lease_get_events (client->lease)));
  if (g_str_equal (method, "Revive"))
    return g_variant_new ("(@a(tu))", hl_event_set_revive (hl_lease_get_events (client->lease)));
  if (g_str_equal (method, "GetRings"))
    {
      g_variant_get (arguments, "(u)", &first);
      return hl_lease_share_rings (client->lease, first, fds, error);
    }
  g_variant_get (arguments, "(b)", &enabled);
  hl_event_set_enable (hl_lease_get_events (client->lease), enabled);
  return g_variant_new ("()");
}

static void
on_call (GDBusConnection *bus, const char *sender, const char *path, const char *interface,
         const char *method, GVariant *arguments, GDBusMethodInvocation *invocation, gpointer data)
{
  HlService *service = data;
  g_autoptr (GUnixFDList) fds = g_unix_fd_list_new ();
  GVariant *reply = NULL;
  GError *error = NULL;

  service->called = TRUE;
  if (!is_open_call (invocation) && !g_str_equal (method, "GetTracepoints"))
    reply = use_lease (service, invocation, fds, &error);
  else if (begin_check (service, invocation, &error))
    return;
  answer (invocation, reply, fds, error);
}

HlService *
hl_service_new (GDBusConnection *bus, GError **error)
{
  static const GDBusInterfaceVTable vtable = { on_call };
  g_autoptr (GDBusNodeInfo) node = g_dbus_node_info_new_for_xml (interface_xml, NULL);
  g_autoptr (HlService) service = g_new0 (HlService, 1);

  service->bus = g_object_ref (bus);
  service->clients = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, client_dismiss);
  service->quota = hl_quota_new ();
  service->registration = g_dbus_connection_register_object (
      bus, HL_HELPER_PATH, node->interfaces[0], &vtable, service, NULL, error);
  return service->registration != 0 ? g_steal_pointer (&service) : NULL;
}

void
hl_service_free (HlService *service)
{
  g_dbus_connection_unregister_object (service->bus, service->registration);
  g_hash_table_unref (service->clients);
  hl_quota_free (service->quota);
  g_object_unref (service->bus);
  g_free (service);
}

static gboolean
is_waiting (gpointer name, gpointer client, gpointer unused)
{
  return ((Client *) client)->waiting != NULL;
}

gboolean
hl_service_check_idle (HlService *service)
{
  gboolean called = service->called;

  service->called = FALSE;
  return hl_quota_is_unused (service->quota) && !called
         && g_hash_table_find (service->clients, is_waiting, NULL) == NULL;
}
