#include "machine.h"

#include "support/support.h"

static void
write_file (const char *folder, const char *name, const char *contents)
{
  g_autofree char *path = g_build_filename (hl_test_path (folder), name, NULL);
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *line = g_strconcat (contents, "\n", NULL);

  g_assert_no_errno (g_mkdir_with_parents (parent, 0755));
  g_assert_true (g_file_set_contents_full (path, line, -1, 0, 0644, NULL));
}

static void
write_core (const char *folder, const char *type, const char *cpus)
{
  write_file (folder, "type", type);
  if (cpus != NULL)
    write_file (folder, "cpus", cpus);
  write_file (folder, "format/event", "config:0-7,32-35");
  write_file (folder, "format/umask", "config:8-15");
  write_file (folder, "format/edge", "config:18");
  write_file (folder, "format/ldlat", "config1:0-15");
  write_file (folder, "events/mem-loads", "event=0xcd,umask=0x1,ldlat=3");
  write_file (folder, "events/open-ended", "event=0x10,umask=?");
}

static void
write_uncore (const char *folder, const char *type)
{
  write_file (folder, "type", type);
  write_file (folder, "cpumask", "0");
  write_file (folder, "format/event", "config:0-7");
  write_file (folder, "format/future", "config3:0-7");
  write_file (folder, "events/reads", "event=4");
  write_file (folder, "events/reads.scale", "0.5");
  write_file (folder, "events/reads.unit", "MiB");
}

HlEventSources *
machine_new (gboolean hybrid)
{
  if (hybrid)
    {
      write_core ("sys/bus/event_source/devices/cpu_atom", "10", "8-15");
      write_core ("sys/bus/event_source/devices/cpu_core", "4", "0-7");
    }
  else
    write_core ("sys/bus/event_source/devices/cpu", "4", NULL);
  write_uncore ("sys/bus/event_source/devices/uncore_imc_0", "20");
  write_uncore ("sys/bus/event_source/devices/uncore_imc_1", "21");
  write_file ("sys/bus/event_source/devices/uprobe", "type", "8");

  write_file ("tracefs", "available_events",
              "sched:sched_wakeup\nsched:sched_switch\nprobe:up\ncs:u");
  write_file ("tracefs", "events/sched/sched_switch/format",
              "name: sched_switch\nID: 300\nformat:\n"
              "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
              "\tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:0;\n"
              "\tfield:pid_t prev_pid;\toffset:24;\tsize:4;\tsigned:1;\n"
              "\tfield:unsigned int flags;\toffset:28;\tsize:4;\tsigned:0;\n"
              "\tfield:__data_loc char[] path;\toffset:32;\tsize:4;\tsigned:0;\n");
  write_file ("tracefs", "events/sched/sched_wakeup/format", "name: sched_wakeup\nID: 301\n");
  write_file ("tracefs", "events/probe/up/format", "name: up\nID: 302\n");
  write_file ("tracefs", "events/cs/u/format", "name: u\nID: 303\n");
  return hl_event_sources_new (hl_test_path ("sys/bus/event_source/devices"),
                               hl_test_path ("tracefs"));
}

static void
offer_seeds (const char *event, const char *filter)
{
  hl_test_offer_seed ("events", event, strlen (event));
  if (filter != NULL)
    hl_test_offer_seed ("filters", filter, strlen (filter));
}

GPtrArray *
machine_parse (HlEventSources *machine, const char *text, const char *filter)
{
  GPtrArray *events = hl_events_new ();
  g_autoptr (GError) error = NULL;

  offer_seeds (text, filter);
  hl_events_parse (events, machine, text, filter, &error);
  g_assert_no_error (error);
  return events;
}

void
machine_assert_refuses (HlEventSources *machine, const Refusal *refusal)
{
  g_autoptr (GPtrArray) events = machine_parse (machine, "dummy", NULL);
  g_autoptr (GError) error = NULL;
  const char *text = refusal->filter != NULL ? refusal->filter : refusal->event;

  offer_seeds (refusal->event, refusal->filter);
  g_test_message ("%.80s", text);
  g_assert_false (hl_events_parse (events, machine, refusal->event, refusal->filter, &error));
  g_assert_error (error, HL_EVENT_ERROR,
                  (refusal->filter != NULL ? HL_EVENT_ERROR_FILTER : HL_EVENT_ERROR_EVENT));
  g_assert_cmpuint (events->len, ==, 1);

  const HlMistake *mistake = hl_mistake_from_error (error);
  g_assert_cmpstr (mistake->text, ==, text);
  g_assert_cmpuint (mistake->offset, ==, refusal->offset);
  g_assert_cmpstr (mistake->suggestion, ==, refusal->suggestion);
}
