#include "authority.h"

#include "capture/error.h"

#include <glib/gi18n.h>
#include <polkit/polkit.h>

gboolean
hl_authority_identify (GDBusConnection *bus, const char *sender, HlOwner *owner, GError **error)
{
  g_autoptr (GVariant) reply = g_dbus_connection_call_sync (
      bus, "org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus",
      "GetConnectionCredentials", g_variant_new ("(s)", sender), G_VARIANT_TYPE ("(a{sv})"),
      G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL);
  g_autoptr (GVariant) credentials = reply != NULL ? g_variant_get_child_value (reply, 0) : NULL;
  g_autoptr (GVariantIter) gids = NULL;
  guint32 gid;

  if (credentials == NULL || !g_variant_lookup (credentials, "UnixUserID", "u", &owner->uid)
      || !g_variant_lookup (credentials, "UnixGroupIDs", "au", &gids))
    return hl_capture_fail (error, HL_CAPTURE_ERROR_DENIED, NULL,
                            _ ("The system bus does not say who is calling."));

  owner->gids = g_array_new (FALSE, FALSE, sizeof gid);
  while (g_variant_iter_next (gids, "u", &gid))
    g_array_append_val (owner->gids, gid);
  return TRUE;
}

static const char *
describe_refusal (const char *action)
{
  if (g_str_equal (action, HL_ACTION_OWN))
    return _ ("You were refused permission to profile your own programs. Authenticate as an "
              "administrator when asked, or have one grant you “org.hotline.profile-own”.");
  return _ ("You were refused permission to profile the kernel, the whole system or other users’ "
            "programs. Authenticate as an administrator when asked, or have one grant you "
            "“org.hotline.profile-system”.");
}

static void
on_checked (GObject *authority, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  g_autoptr (PolkitAuthorizationResult) verdict =
      polkit_authority_check_authorization_finish (POLKIT_AUTHORITY (authority), result, NULL);

  if (verdict == NULL)
    g_task_return_new_error (task, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_DENIED, "%s",
                             _ ("Permission cannot be granted, as polkit does not answer."));
  else if (polkit_authorization_result_get_is_authorized (verdict))
    g_task_return_boolean (task, TRUE);
  else if (polkit_authorization_result_get_dismissed (verdict))
    g_task_return_new_error (task, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_DISMISSED, "%s",
                             _ ("The password dialog was closed."));
  else
    g_task_return_new_error (task, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_DENIED, "%s",
                             describe_refusal (g_task_get_task_data (task)));
}

void
hl_authority_check_async (GDBusMethodInvocation *invocation, const char *action,
                          GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, data);
  g_autoptr (PolkitAuthority) authority = polkit_authority_get_sync (NULL, NULL);
  g_autoptr (PolkitSubject) subject =
      polkit_system_bus_name_new (g_dbus_method_invocation_get_sender (invocation));
  gboolean interactive =
      g_dbus_message_get_flags (g_dbus_method_invocation_get_message (invocation))
      & G_DBUS_MESSAGE_FLAGS_ALLOW_INTERACTIVE_AUTHORIZATION;

  if (authority == NULL)
    {
      g_task_return_new_error (task, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_DENIED, "%s",
                               _ ("Permission cannot be granted, as polkit does not answer."));
      return;
    }

  g_task_set_task_data (task, g_strdup (action), g_free);
  polkit_authority_check_authorization (
      authority, subject, action, NULL,
      interactive ? POLKIT_CHECK_AUTHORIZATION_FLAGS_ALLOW_USER_INTERACTION
                  : POLKIT_CHECK_AUTHORIZATION_FLAGS_NONE,
      NULL, on_checked, g_steal_pointer (&task));
}

gboolean
hl_authority_check_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
