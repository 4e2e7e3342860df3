#include "capture/kallsyms.h"

#include <unistd.h>

#define READ_BYTES 4096
#define ADDRESS_DIGITS (2 * sizeof (void *))

struct HlKallsyms
{
  guint64 start;

  GMutex lock;
  int fd;
  GString *partial; /* until it has become */
  GBytes *whole;
};

static gboolean
read_more (HlKallsyms *kallsyms)
{
  char piece[READ_BYTES];
  gssize length = TEMP_FAILURE_RETRY (read (kallsyms->fd, piece, sizeof piece));

  g_string_append_len (kallsyms->partial, piece, MAX (length, 0));
  return length > 0;
}

/* It comes among the first lines, each of which the kernel writes out whole. */
static guint64
find_start (HlKallsyms *kallsyms)
{
  for (gsize searched = 0; read_more (kallsyms); searched = kallsyms->partial->len)
    {
      const char *text = kallsyms->partial->str;
      const char *found =
          strstr (text + searched, " T _text\n") ?: strstr (text + searched, " T _stext\n");

      if (found != NULL && (gsize) (found - text) >= ADDRESS_DIGITS)
        return g_ascii_strtoull (found - ADDRESS_DIGITS, NULL, 16);
    }
  return 0;
}

HlKallsyms *
hl_kallsyms_new (int fd)
{
  HlKallsyms *kallsyms = g_new0 (HlKallsyms, 1);

  kallsyms->fd = fd;
  kallsyms->partial = g_string_new (NULL);
  kallsyms->start = find_start (kallsyms);
  return kallsyms;
}

void
hl_kallsyms_free (HlKallsyms *kallsyms)
{
  close (kallsyms->fd);
  if (kallsyms->whole != NULL)
    g_bytes_unref (kallsyms->whole);
  else
    g_string_free (kallsyms->partial, TRUE);
  g_mutex_clear (&kallsyms->lock);
  g_free (kallsyms);
}

guint64
hl_kallsyms_get_start (const HlKallsyms *kallsyms)
{
  return kallsyms->start;
}

GBytes *
hl_kallsyms_dup_text (HlKallsyms *kallsyms)
{
  g_mutex_lock (&kallsyms->lock);
  if (kallsyms->whole == NULL)
    {
      while (read_more (kallsyms))
        continue;
      kallsyms->whole = g_string_free_to_bytes (g_steal_pointer (&kallsyms->partial));
    }
  g_mutex_unlock (&kallsyms->lock);
  return g_bytes_ref (kallsyms->whole);
}
