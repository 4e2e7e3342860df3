/* Finding the very file that ran, and its debug files. */
#pragma once

#include "symbols/binary.h"
#include "symbols/elf-file.h"

/* Where a recording was made. Its strings are interned, and never NULL. */
typedef struct
{
  const char *symfs; /* "" for the root */
  const char *architecture, *kernel_release;
  gboolean live;
  gboolean runs_our_kernel;
  gint64 written_ns; /* a time of day by which the recording was over; 0 where unknown */
} HlMachine;

/* What is known of a mapped file. */
typedef struct
{
  const char *path;        /* as recorded */
  const char *build_id;    /* in hex; NULL where unknown */
  HlFileIdentity identity; /* each member 0 where unknown */
  gboolean is_system, is_vdso;

  guint64 time_ns; /* of the first mapping; 0 where unknown */

  /* The latest mapping of it. */
  gint32 pid, parent_pid;
  guint64 start, end;
} HlProvenance;

/* NULL where neither build id nor inode is known. */
char *hl_provenance_dup_cache_key (const HlProvenance *provenance);

gboolean hl_provenance_matches_file (const HlProvenance *provenance, const HlElfFile *file);

/* Whether a file was modified at @mtime_ns only after it had run, which its inode does not show. */
gboolean hl_provenance_predates (const HlProvenance *provenance, const HlMachine *machine,
                                 gint64 mtime_ns);

/* Whether the file may be out of reach once its process is gone or its build is run again. */
gboolean hl_provenance_is_fleeting (const HlProvenance *provenance);

HlElfFile *hl_locate_binary (const HlMachine *machine, const HlProvenance *provenance,
                             HlFileState *state);
HlElfFile *hl_locate_debug_file (const HlMachine *machine, const HlProvenance *provenance,
                                 const HlElfFile *binary);
/* The file that the .gnu_debugaltlink of @debug_file names. */
HlElfFile *hl_locate_shared_debug_file (const HlMachine *machine, const HlElfFile *debug_file,
                                        const char *link, const char *build_id);

/* The path of @member among the files that perf keeps for @build_id. */
char *hl_locate_dup_perf_cache_path (const char *build_id, const char *member);

/* Whether packages, rather than the user, put files at @path. */
gboolean hl_path_is_system (const char *path);
