#include "perfdata/read/mapping.h"

#include "perfdata/read/bounds.h"

#include <errno.h>
#include <gio/gio.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESIDENT_BUDGET (4 * HL_MIB)
#define KEPT_BYTES (24 * HL_MIB)
#define SMALLEST_BUDGET (HL_MIB / 4)

/* A fault maps its neighbours too, up to a whole huge page. */
#define FAULT_REACH (2 * HL_MIB)

/* The ranges in which SIGBUS means that a file has shrunk. A signal handler can take no lock. */
typedef struct
{
  atomic_uintptr_t start, end;
  atomic_bool taken, tripped;
} Guard;

static Guard guards[8192];
static struct sigaction previous_action;
static uintptr_t page_size;

static void
on_bus_error (int number, siginfo_t *info, void *context)
{
  uintptr_t page = (uintptr_t) info->si_addr & -page_size;

  for (gsize i = 0; i < G_N_ELEMENTS (guards); i++)
    {
      uintptr_t end = guards[i].end;

      if (page < guards[i].start || page >= end)
        continue;
      guards[i].tripped = TRUE;
      if (mmap ((void *) page, end - page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                0)
          != MAP_FAILED)
        return;
    }
  sigaction (SIGBUS, &previous_action, NULL);
  raise (SIGBUS);
}

static gpointer
install_handler (gpointer data)
{
  struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };

  page_size = sysconf (_SC_PAGESIZE);
  sigaction (SIGBUS, &action, &previous_action);
  return NULL;
}

static gboolean
guard (HlMapping *mapping)
{
  static GOnce once = G_ONCE_INIT;

  g_once (&once, install_handler, NULL);
  for (int i = 0; i < (int) G_N_ELEMENTS (guards); i++)
    if (!atomic_exchange (&guards[i].taken, TRUE))
      {
        guards[i].tripped = FALSE;
        guards[i].start = (uintptr_t) mapping->data;
        guards[i].end = (uintptr_t) mapping->data + mapping->size;
        mapping->guard = i;
        return TRUE;
      }
  errno = EMFILE;
  return FALSE;
}

static gint64
get_modified_ns (const struct stat *status)
{
  return status->st_mtim.tv_sec * G_GINT64_CONSTANT (1000000000) + status->st_mtim.tv_nsec;
}

static gboolean
map_file (HlMapping *mapping)
{
  struct stat status;

  if (fstat (mapping->fd, &status) != 0)
    return FALSE;
  mapping->modified_ns = get_modified_ns (&status);
  if (status.st_size == 0)
    return TRUE;

  void *data = mmap (NULL, status.st_size, PROT_READ, MAP_PRIVATE, mapping->fd, 0);
  if (data == MAP_FAILED)
    return FALSE;

  /* What is not in the page cache yet then arrives in pieces that are far cheaper to map. */
  madvise (data, status.st_size, MADV_HUGEPAGE);
  mapping->data = mapping->used_end = data;
  mapping->size = status.st_size;
  mapping->used_start = mapping->data + mapping->size;
  return guard (mapping);
}

HlMapping *
hl_mapping_new (int fd, GError **error)
{
  g_autoptr (HlMapping) mapping = g_new0 (HlMapping, 1);

  mapping->fd = fd;
  mapping->guard = -1;
  mapping->budget = RESIDENT_BUDGET;
  if (!map_file (mapping))
    {
      int cause = errno;

      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (cause), g_strerror (cause));
      return NULL;
    }
  return g_steal_pointer (&mapping);
}

void
hl_mapping_free (HlMapping *mapping)
{
  if (mapping->guard >= 0)
    {
      guards[mapping->guard].end = 0;
      guards[mapping->guard].taken = FALSE;
    }
  if (mapping->data != NULL)
    munmap ((void *) mapping->data, mapping->size);
  close (mapping->fd);
  g_free (mapping);
}

void
hl_mapping_share_budget (HlMapping *mapping, guint n_mappings)
{
  mapping->budget = MAX (RESIDENT_BUDGET / n_mappings, SMALLEST_BUDGET);
}

gboolean
hl_mapping_has_changed (const HlMapping *mapping)
{
  struct stat status;

  if (mapping->guard >= 0 && guards[mapping->guard].tripped)
    return TRUE;
  return fstat (mapping->fd, &status) == 0
         && ((gsize) status.st_size != mapping->size
             || get_modified_ns (&status) != mapping->modified_ns);
}

static void
drop_pages (const HlMapping *mapping, gsize start, gsize end)
{
  end = MIN (end, mapping->size);
  if (start < end)
    madvise ((void *) (mapping->data + start), end - start, MADV_DONTNEED);
}

static void
drop_pages_unless_kept (const HlMapping *mapping, gsize start, gsize end)
{
  drop_pages (mapping, start, MIN (end, mapping->kept_start));
  drop_pages (mapping, MAX (start, mapping->kept_end), end);
}

void
hl_mapping_keep (HlMapping *mapping, const guint8 *start)
{
  gsize old_start = mapping->kept_start;
  gsize old_end = mapping->kept_end;

  mapping->kept_start = start != NULL ? (start - mapping->data) & -FAULT_REACH : 0;
  mapping->kept_end = start != NULL ? mapping->kept_start + KEPT_BYTES : 0;
  drop_pages_unless_kept (mapping, old_start, old_end);
}

void
hl_mapping_release (HlMapping *mapping)
{
  if (mapping->used_start >= mapping->used_end)
    return;

  drop_pages_unless_kept (mapping, (mapping->used_start - mapping->data) & -FAULT_REACH,
                          ((mapping->used_end - mapping->data) | (FAULT_REACH - 1)) + 1);
  mapping->n_used = 0;
  mapping->used_start = mapping->data + mapping->size;
  mapping->used_end = mapping->data;
}
