#include "capture/preamble.h"

#include "perfdata/write/encode.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#define CPU_NAME_LABEL "model name"

static void
add_record (GByteArray *out, const HlRecord *record)
{
  static const struct perf_event_attr attr = { .sample_type = HL_SAMPLE_ID_TYPE,
                                               .sample_id_all = TRUE };

  hl_encode_record (out, &attr, 0, record);
}

/* Line by line, as the whole file takes a while on a large machine. */
static char *
read_cpu_description (void)
{
  FILE *file = fopen ("/proc/cpuinfo", "re");
  char line[256], *description = NULL;

  if (file == NULL)
    return NULL;
  while (description == NULL && fgets (line, sizeof line, file) != NULL)
    if (g_str_has_prefix (line, CPU_NAME_LABEL) && strchr (line, ':') != NULL)
      description = g_strdup (g_strstrip (strchr (line, ':') + 1));
  fclose (file);
  return description;
}

void
hl_preamble_add_machine (GByteArray *out, const HlCaptureSpec *spec)
{
  g_autofree char *cpu_description = read_cpu_description ();
  g_autofree char *title = hl_capture_spec_dup_title (spec);
  struct utsname system;

  uname (&system);
  hl_encode_info (out, &(HlRecordingInfo){
                           .host = system.nodename,
                           .kernel_release = system.release,
                           .architecture = system.machine,
                           .cpu_description = cpu_description,
                           .command_line = title,
                           .recorder = "Hotline " HL_VERSION,
                           .n_cpus = sysconf (_SC_NPROCESSORS_CONF),
                       });
}

static void
add_kernel_map (GByteArray *out, const char *name, guint64 start, guint64 length, guint64 offset)
{
  add_record (out, &(HlRecord){
                       .type = PERF_RECORD_MMAP,
                       .misc = PERF_RECORD_MISC_KERNEL,
                       .map = { -1, 0, start, length, offset, name, .executable = TRUE },
                   });
}

void
hl_preamble_add_kernel (GByteArray *out, const HlTap *tap, guint64 kernel_start)
{
  g_autoptr (GVariant) modules = hl_tap_dup_member (tap, HL_DESCRIPTION_MODULES);
  g_auto (GStrv) lines = g_strsplit (g_variant_get_bytestring (modules), "\n", -1);

  add_kernel_map (out, "[kernel.kallsyms]_text", kernel_start, G_MAXUINT64 - kernel_start,
                  kernel_start);

  for (char **line = lines; *line != NULL; line++)
    {
      /* name size users dependants state address */
      g_auto (GStrv) fields = g_strsplit (*line, " ", -1);
      guint64 start = g_strv_length (fields) > 5 ? g_ascii_strtoull (fields[5], NULL, 16) : 0;

      if (start != 0)
        {
          g_autofree char *name = g_strdup_printf ("[%s]", fields[0]);

          add_kernel_map (out, name, start, g_ascii_strtoull (fields[1], NULL, 10), 0);
        }
    }
}

/* Also steps over the separator after it. */
static guint64
take_number (char **cursor, guint base)
{
  guint64 number = g_ascii_strtoull (*cursor, cursor, base);

  *cursor += **cursor != '\0';
  return number;
}

/* start-end rwxp offset major:minor inode path */
static void
add_map (GByteArray *out, gint32 pid, char *line)
{
  HlMapRecord map = { pid, pid, .executable = TRUE };

  map.start = take_number (&line, 16);
  map.length = take_number (&line, 16) - map.start;
  if (strlen (line) < strlen ("rwxp "))
    return;
  map.prot = PROT_EXEC | (line[0] == 'r' ? PROT_READ : 0) | (line[1] == 'w' ? PROT_WRITE : 0);
  map.flags = line[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
  line += strlen ("rwxp ");
  map.file_offset = take_number (&line, 16);
  map.device_major = take_number (&line, 16);
  map.device_minor = take_number (&line, 16);
  map.inode = take_number (&line, 10);
  line += strspn (line, " ");
  map.path = *line == '\0' || g_str_has_prefix (line, "[anon:") ? "//anon" : line;

  add_record (out,
              &(HlRecord){ .type = PERF_RECORD_MMAP, .misc = PERF_RECORD_MISC_USER, .map = map });
}

void
hl_preamble_add_tasks (GByteArray *out, const HlTap *tap)
{
  g_autoptr (GVariant) tasks = hl_tap_dup_member (tap, HL_DESCRIPTION_TASKS);
  GVariantIter processes, *threads;
  HlRecord name = { .type = PERF_RECORD_COMM };
  const char *maps;

  g_variant_iter_init (&processes, tasks);
  while (g_variant_iter_next (&processes, "(ia(iay)^&ay)", &name.comm.pid, &threads, &maps))
    {
      g_auto (GStrv) lines = g_strsplit (maps, "\n", -1);

      while (g_variant_iter_next (threads, "(i^&ay)", &name.comm.tid, &name.comm.name))
        add_record (out, &name);
      g_variant_iter_free (threads);
      for (char **line = lines; *line != NULL; line++)
        add_map (out, name.comm.pid, *line);
    }
}
