/* Downloads, from a server on loopback that answers only for one program, or never. */
#include "project.h"
#include "query/annotation/modules.h"
#include "source/debuginfod.h"
#include "store/session.h"

#include <glib/gstdio.h>
#include <string.h>

typedef struct
{
  GSocketListener *listener;
  GCancellable *stop;
  GCancellable *cancel_on_request; /* if set, the server stalls */
  GThread *thread;
  gint n_requests;
} Server;

static void
answer (Server *server, GIOStream *connection)
{
  g_autoptr (GDataInputStream) input =
      g_data_input_stream_new (g_io_stream_get_input_stream (connection));
  g_autofree char *request = g_data_input_stream_read_line (input, NULL, NULL, NULL);
  const char *file = strstr (request, "/debuginfo ") ? "served.debug"
                     : strstr (request, "sample.c ") ? "served.c"
                                                     : "absent";
  g_autofree char *path = g_build_filename (g_get_home_dir (), file, NULL);
  GOutputStream *output = g_io_stream_get_output_stream (connection);
  g_autofree char *body = NULL;
  gsize size = 0;
  char byte;

  g_atomic_int_inc (&server->n_requests);
  if (server->cancel_on_request)
    g_cancellable_cancel (server->cancel_on_request);
  else
    {
      g_output_stream_printf (output, NULL, NULL, NULL, "HTTP/1.0 %s\r\n",
                              g_file_get_contents (path, &body, &size, NULL) ? "200 OK" : "404 No");
      g_output_stream_printf (output, NULL, NULL, NULL, "Content-Length: %zu\r\n\r\n", size);
      g_output_stream_write_all (output, body ? body : "", size, NULL, NULL, NULL);
    }
  while (g_input_stream_read (G_INPUT_STREAM (input), &byte, 1, server->stop, NULL) > 0)
    continue;
}

static gpointer
serve (gpointer data)
{
  Server *server = data;
  GSocketConnection *connection;

  while ((connection = g_socket_listener_accept (server->listener, NULL, server->stop, NULL)))
    {
      answer (server, G_IO_STREAM (connection));
      g_object_unref (connection);
    }
  return NULL;
}

static void
server_start (Server *server)
{
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) address = NULL;
  g_autofree char *url = NULL;

  server->listener = g_socket_listener_new ();
  server->stop = g_cancellable_new ();
  g_assert_true (g_socket_listener_add_address (server->listener, any_port, G_SOCKET_TYPE_STREAM,
                                                G_SOCKET_PROTOCOL_TCP, NULL, &address, NULL));
  url = g_strdup_printf ("http://127.0.0.1:%u",
                         g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address)));
  g_setenv ("DEBUGINFOD_URLS", url, TRUE);
  g_setenv ("DEBUGINFOD_CACHE_PATH", hl_test_path ("downloads"), TRUE);
  g_setenv ("no_proxy", "127.0.0.1", TRUE);
  server->thread = g_thread_new ("server", serve, server);
}

static void
server_stop (Server *server)
{
  g_cancellable_cancel (server->stop);
  g_thread_join (server->thread);
  g_object_unref (server->stop);
  g_object_unref (server->listener);
  g_setenv ("DEBUGINFOD_URLS", "", TRUE);
}

/* Only the server has the program's debug info and source. */
static const char *
record_stripped (void)
{
  g_autofree char *debug = g_build_filename (g_get_home_dir (), "served.debug", NULL);
  g_autofree char *source = g_build_filename (g_get_home_dir (), "served.c", NULL);

  project_build ("gcc", "-g", NULL);
  g_mkdir_with_parents (g_get_home_dir (), 0700);
  hl_test_succeed ("objcopy", "--only-keep-debug", project_path ("sample"), debug);
  hl_test_succeed ("strip", project_path ("sample"));
  g_assert_no_errno (g_rename (project_path ("sample.c"), source));
  return project_record_with_perf ("perf.data", "recurse");
}

static void
test_only_where_configured (void)
{
  if (!project_create ("p"))
    return;

  const char *recording = record_stripped ();
  g_autoptr (HlTestRun) without = hl_test_run (HL_TEST_CLI, "annotate", "-i", recording, "spin");
  Server server = { 0 };

  g_assert_cmpint (without->status, ==, 1);
  g_assert_null (strstr (without->err, "Downloading"));

  server_start (&server);
  hl_test_succeed (HL_TEST_CLI, "report", "-i", recording);
  g_assert_cmpint (g_atomic_int_get (&server.n_requests), ==, 0);

  JsonObject *spin = annotate (recording, "spin");
  g_assert_nonnull (strstr (text_of (get_hottest (spin, "lines"), "text"), "the hot line"));
  g_assert_cmpint (g_atomic_int_get (&server.n_requests), ==, 2);
  server_stop (&server);
}

static void
test_cancel_a_stalled_download (void)
{
  if (!project_create ("p"))
    return;

  g_autoptr (HlSession) session = hl_session_new_for_path (record_stripped (), NULL);
  g_assert_true (hl_session_run (session, NULL, NULL));

  g_autoptr (HlSnapshot) snapshot = hl_profile_dup_snapshot (hl_session_get_profile (session));
  g_autoptr (HlAnalyzer) analyzer = hl_analyzer_new ();
  g_autoptr (HlAnalysis) analysis = hl_analysis_new (analyzer, snapshot, NULL, &(HlQuery){ 0 });
  g_autoptr (GPtrArray) bare = hl_analysis_list_bare_binaries (analysis);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  Server server = { .cancel_on_request = cancellable };

  g_assert_cmpstr (hl_binary_get_name (bare->pdata[0]), ==, "sample");
  server_start (&server);
  g_assert_false (hl_debuginfod_fetch_debug_info (bare->pdata[0], cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  server_stop (&server);

  /* Giving up must not be remembered as the server not having it. */
  server = (Server){ 0 };
  server_start (&server);
  g_assert_true (hl_debuginfod_fetch_debug_info (bare->pdata[0], NULL, NULL));
  g_assert_true (hl_binary_has_debug_info (bare->pdata[0]));
  server_stop (&server);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_setenv ("DEBUGINFOD_URLS", "", TRUE);
  g_test_add_func ("/debuginfod/only-where-configured", test_only_where_configured);
  g_test_add_func ("/debuginfod/cancel", test_cancel_a_stalled_download);
  return g_test_run ();
}
