/* Opens perf events for users whom polkit allows. README.md has the security model. */
#include "capture/bus.h"
#include "service.h"

#include <glib-unix.h>

#define DEFAULT_IDLE_S 30

typedef struct
{
  HlService *service;
  gboolean done;
  int exit_status;
} Helper;

static gboolean
on_terminate (gpointer data)
{
  ((Helper *) data)->done = TRUE;
  return G_SOURCE_CONTINUE;
}

static void
on_name_lost (GDBusConnection *bus, const char *name, gpointer data)
{
  Helper *helper = data;

  g_printerr ("hotline-helper: cannot own %s on the system bus\n", name);
  helper->exit_status = EXIT_FAILURE;
  helper->done = TRUE;
}

static gboolean
on_idle_check (gpointer data)
{
  Helper *helper = data;

  helper->done |= hl_service_check_idle (helper->service);
  return G_SOURCE_CONTINUE;
}

/* Its messages stay in English, as it sets no locale: each client translates them. */
int
main (int argc, char **argv)
{
  int idle_s = DEFAULT_IDLE_S;
  const GOptionEntry entries[] = {
    { "idle-timeout", 0, 0, G_OPTION_ARG_INT, &idle_s, "Exit after this long unused", "SECONDS" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GDBusConnection) bus = NULL;
  g_autoptr (HlService) service = NULL;
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error)
      || (bus = g_bus_get_sync (G_BUS_TYPE_SYSTEM, NULL, &error)) == NULL
      || (service = hl_service_new (bus, &error)) == NULL)
    {
      g_printerr ("hotline-helper: %s\n", error->message);
      return EXIT_FAILURE;
    }

  Helper helper = { service };
  guint name =
      g_bus_own_name_on_connection (bus, HL_HELPER_BUS_NAME, G_BUS_NAME_OWNER_FLAGS_DO_NOT_QUEUE,
                                    NULL, on_name_lost, &helper, NULL);
  g_unix_signal_add (SIGTERM, on_terminate, &helper);
  g_timeout_add_seconds (MAX (idle_s, 1), on_idle_check, &helper);
  while (!helper.done)
    g_main_context_iteration (NULL, TRUE);

  g_bus_unown_name (name);
  return helper.exit_status;
}
