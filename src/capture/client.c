#include "capture/client.h"

#include "capture/bus.h"
#include "capture/error.h"
#include "capture/kernel/event-set.h"

#include <fcntl.h>
#include <gio/gunixfdlist.h>
#include <glib/gi18n.h>

struct HlClient
{
  GDBusConnection *connection;
  gboolean interactive;
  gboolean opened;
  int lifeline, kallsyms;
};

static gboolean
fail_absent (GError **error)
{
  return hl_capture_fail (
      error, HL_CAPTURE_ERROR_NO_HELPER, NULL,
      _ ("The kernel does not let you measure this, and Hotline’s helper, which would ask for "
         "permission, is not available. Install Hotline’s package, or run “sudo meson install” in "
         "its build folder."));
}

gboolean
hl_client_fail_lost (GError **error)
{
  return hl_capture_fail (error, HL_CAPTURE_ERROR_HELPER_LOST, NULL,
                          _ ("Measuring stopped because Hotline’s helper ended unexpectedly."));
}

HlClient *
hl_client_new (gboolean interactive, GCancellable *cancellable, GError **error)
{
  g_autofree char *address = g_dbus_address_get_for_bus_sync (G_BUS_TYPE_SYSTEM, NULL, NULL);
  GDBusConnection *connection =
      g_dbus_connection_new_for_address_sync (address,
                                              G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT
                                                  | G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                              NULL, cancellable, NULL);

  if (connection == NULL)
    {
      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        fail_absent (error);
      return NULL;
    }

  hl_capture_error_quark (); /* so that the helper's errors arrive in their domain */
  HlClient *client = g_new (HlClient, 1);
  *client = (HlClient){ connection, interactive, .lifeline = -1, .kallsyms = -1 };
  return client;
}

void
hl_client_free (HlClient *client)
{
  g_dbus_connection_close_sync (client->connection, NULL, NULL);
  g_object_unref (client->connection);
  if (client->lifeline >= 0)
    close (client->lifeline);
  if (client->kallsyms >= 0)
    close (client->kallsyms);
  g_free (client);
}

static void
explain (const HlClient *client, GError *failure, GError **error)
{
  g_dbus_error_strip_remote_error (failure);
  if (g_error_matches (failure, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_DISMISSED))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ (failure->message));
  else if (failure->domain == HL_CAPTURE_ERROR)
    {
      hl_capture_error_translate (failure);
      g_propagate_error (error, g_error_copy (failure));
    }
  else if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_propagate_error (error, g_error_copy (failure));
  else if (client->opened || g_error_matches (failure, G_DBUS_ERROR, G_DBUS_ERROR_NO_REPLY))
    hl_client_fail_lost (error);
  else if (g_error_matches (failure, G_DBUS_ERROR, G_DBUS_ERROR_SERVICE_UNKNOWN))
    fail_absent (error);
  else
    g_set_error (error, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_NO_HELPER,
                 _ ("Hotline’s helper could not be started: %s"), failure->message);
}

/* @fds goes out with the call, and is replaced by what comes back. */
static GVariant *
call (HlClient *client, const char *method, GVariant *arguments, const char *reply_type,
      GUnixFDList **fds, GCancellable *cancellable, GError **error)
{
  g_autoptr (GUnixFDList) sent = fds != NULL ? g_steal_pointer (fds) : NULL;
  g_autoptr (GError) failure = NULL;
  GDBusCallFlags flags = client->opened        ? G_DBUS_CALL_FLAGS_NO_AUTO_START
                         : client->interactive ? G_DBUS_CALL_FLAGS_ALLOW_INTERACTIVE_AUTHORIZATION
                                               : G_DBUS_CALL_FLAGS_NONE;
  int timeout_ms = flags & G_DBUS_CALL_FLAGS_ALLOW_INTERACTIVE_AUTHORIZATION ? G_MAXINT : -1;
  g_autoptr (GVariant) held = arguments != NULL ? g_variant_ref_sink (arguments) : NULL;
  GVariant *reply = NULL;

  /* A first call can cross the exit of a helper that was idle; the second then starts a new one. */
  for (guint n_tries = client->opened ? 1 : 2; n_tries > 0; n_tries--)
    {
      g_clear_error (&failure);
      reply = g_dbus_connection_call_with_unix_fd_list_sync (
          client->connection, HL_HELPER_BUS_NAME, HL_HELPER_PATH, HL_HELPER_INTERFACE, method, held,
          G_VARIANT_TYPE (reply_type), flags, timeout_ms, sent, fds, cancellable, &failure);
      if (!g_error_matches (failure, G_DBUS_ERROR, G_DBUS_ERROR_NO_REPLY))
        break;
    }

  if (reply == NULL)
    explain (client, failure, error);
  return reply;
}

static int
dup_fd (GUnixFDList *fds, gint32 handle)
{
  return fds != NULL && handle >= 0 && handle < g_unix_fd_list_get_length (fds)
             ? g_unix_fd_list_get (fds, handle, NULL)
             : -1;
}

static GVariant *
map_description (int fd, GError **error)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new_from_fd (fd, FALSE, error);

  close (fd);
  if (file == NULL)
    return NULL;

  g_autoptr (GBytes) bytes = g_mapped_file_get_bytes (file);
  return g_variant_ref_sink (
      g_variant_new_from_bytes (G_VARIANT_TYPE (HL_DESCRIPTION_TYPE), bytes, TRUE));
}

GVariant *
hl_client_open (HlClient *client, const HlCaptureSpec *spec, HlOpenFlags flags, int cgroup_fd,
                GCancellable *cancellable, GError **error)
{
  g_autoptr (GUnixFDList) fds = g_unix_fd_list_new ();
  gint32 cgroup = cgroup_fd >= 0 ? g_unix_fd_list_append (fds, cgroup_fd, NULL) : -1;
  gint32 description, lifeline, kallsyms;
  g_autoptr (GVariant) reply =
      call (client, "Open",
            g_variant_new ("(@a{sv}uh)", hl_capture_spec_serialize_request (spec), flags, cgroup),
            "(hhh)", &fds, cancellable, error);

  if (reply == NULL)
    return NULL;
  g_variant_get (reply, "(hhh)", &description, &lifeline, &kallsyms);
  client->opened = TRUE;
  client->lifeline = dup_fd (fds, lifeline);
  client->kallsyms = dup_fd (fds, kallsyms);
  return map_description (dup_fd (fds, description), error);
}

int
hl_client_get_lifeline (const HlClient *client)
{
  return client->lifeline;
}

int
hl_client_steal_kallsyms (HlClient *client)
{
  return g_steal_fd (&client->kallsyms);
}

gboolean
hl_client_fetch_rings (HlClient *client, GArray *fds, GError **error)
{
  g_autoptr (GUnixFDList) received = NULL;
  g_autoptr (GVariant) reply =
      call (client, "GetRings", g_variant_new ("(u)", fds->len), "(ah)", &received, NULL, error);
  int n_received;

  if (reply == NULL)
    return FALSE;
  if (received == NULL)
    return hl_client_fail_lost (error);

  g_autofree int *rings = g_unix_fd_list_steal_fds (received, &n_received);
  g_array_append_vals (fds, rings, n_received);
  return TRUE;
}

gboolean
hl_client_enable (HlClient *client, gboolean enabled, GError **error)
{
  g_autoptr (GVariant) reply =
      call (client, "SetEnabled", g_variant_new ("(b)", enabled), "()", NULL, NULL, error);

  return reply != NULL;
}

GVariant *
hl_client_read (HlClient *client, GError **error)
{
  g_autoptr (GVariant) reply = call (client, "Read", NULL, "(a(tttt))", NULL, NULL, error);

  return reply != NULL ? g_variant_get_child_value (reply, 0) : NULL;
}

GVariant *
hl_client_revive (HlClient *client, GError **error)
{
  g_autoptr (GVariant) reply = call (client, "Revive", NULL, "(a(tu))", NULL, NULL, error);

  return reply != NULL ? g_variant_get_child_value (reply, 0) : NULL;
}

gboolean
hl_client_supply_tracepoints (HlClient *client, HlEventSources *sources, const char *const *events,
                              GCancellable *cancellable, GError **error)
{
  g_autofree char *text = events != NULL ? g_strjoinv (",", (char **) events) : g_strdup ("");
  g_autoptr (GVariant) reply = call (client, "GetTracepoints", g_variant_new ("(s)", text),
                                     "(asa{ss})", NULL, cancellable, error);
  g_autofree const char **names = NULL;
  g_autoptr (GVariantIter) formats = NULL;
  const char *name, *format;

  if (reply == NULL)
    return FALSE;
  g_variant_get (reply, "(^a&sa{ss})", &names, &formats);
  hl_event_sources_supply_tracepoints (sources, names);
  while (g_variant_iter_next (formats, "{&s&s}", &name, &format))
    hl_event_sources_supply_format (sources, name, format);
  return TRUE;
}
