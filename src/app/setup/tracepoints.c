#include "app/setup/tracepoints.h"

#include "capture/client.h"

typedef struct
{
  GStrv events;
  gboolean interactive;
  HlEventSources *fetched;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  g_strfreev (request->events);
  hl_event_sources_free (request->fetched);
  g_free (request);
}

static void
fetch_in_thread (GTask *task, gpointer owner, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  GError *error = NULL;
  g_autoptr (HlClient) client = hl_client_new (request->interactive, NULL, &error);

  if (client != NULL
      && hl_client_supply_tracepoints (client, request->fetched,
                                       (const char *const *) request->events, NULL, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
hl_tracepoints_fetch (gpointer owner, GStrv events, gboolean interactive, GAsyncReadyCallback done)
{
  g_autoptr (GTask) task = g_task_new (owner, NULL, done, NULL);
  Request request = { g_strdupv (events), interactive, hl_event_sources_new (NULL, NULL) };

  g_task_set_task_data (task, g_memdup2 (&request, sizeof request), request_free);
  g_task_run_in_thread (task, fetch_in_thread);
}

gboolean
hl_tracepoints_fetch_finish (GAsyncResult *result, HlEventSources *into, GError **error)
{
  const Request *request = g_task_get_task_data (G_TASK (result));

  if (!g_task_propagate_boolean (G_TASK (result), error))
    return FALSE;
  hl_event_sources_supply_from (into, request->fetched);
  return TRUE;
}
