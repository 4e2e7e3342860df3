#include "events/event.h"
#include "fuzz/harness.h"

static const char format[] = "\tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:0;\n"
                             "\tfield:pid_t prev_pid;\toffset:24;\tsize:4;\tsigned:1;\n"
                             "\tfield:unsigned int flags;\toffset:28;\tsize:4;\tsigned:0;\n";

static void
check (const char *text, HlFilter *filter, GError **error)
{
  const HlMistake *mistake = hl_mistake_from_error (*error);

  if (filter == NULL)
    g_assert_cmpuint (mistake->offset + mistake->length, <=, strlen (text));
  else
    {
      hl_filter_matches (filter, &(HlFilterSample){ .pid = 1, .data_src = G_MAXUINT64 });
      hl_filter_check_recorded (filter, PERF_SAMPLE_TID, NULL);
      hl_filter_free (filter);
    }
  g_clear_error (error);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  GError *error = NULL;

  check (text, hl_filter_new_for_samples (text, "event", &error), &error);
  check (text, hl_filter_new_for_tracepoint (text, "event", format, &error), &error);
  check (text, hl_filter_new_for_tracepoint (text, NULL, NULL, &error), &error);
  return 0;
}
