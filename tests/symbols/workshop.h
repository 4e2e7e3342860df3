/* Building small programs, recording them, and reading what came of it. All that these return is
 * valid until the test ends. */
#pragma once

#include "profile/snapshot.h"
#include "support/support.h"
#include "symbols/spaces.h"

#define ELFUTILS "eu-addr2line"
/* For what eu-addr2line 0.188 cannot do: it overlooks the inlined calls of LTO, of namespaces and
 * of lambdas. */
#define LLVM "llvm-addr2line"

/* Runs @script in the test's folder, where $PROGRAMS is the folder of test programs. */
void workshop_shell (const char *script);
/* Whether perf may record here; else the test is skipped. */
gboolean workshop_need_perf (void);

/* Records @command, which may begin with more of perf's options, into "perf.data". */
void workshop_perf_record (const char *command);
HlSnapshot *workshop_load (const char *name, const char *symfs);
/* Both of the above. */
HlSnapshot *workshop_profile (const char *command);
/* Hotline's own capture of a shell command, with default settings. */
HlSnapshot *workshop_capture (const char *script);

/* "module`name", where the name is "?" for bare bounds and "??" for nothing at all. */
char *workshop_dup_frame_name (HlBinary *binary, guint64 address);

/* The samples whose user stack, as "ROOT;outermost;...;innermost;", matches the regular expression
 * @pattern. The root is "complete" or "truncated". */
guint workshop_count (HlSnapshot *snapshot, const char *pattern);
/* At least 20 samples match @among, and at least @percent of those match @pattern. */
void workshop_assert_share (HlSnapshot *snapshot, const char *among, const char *pattern,
                            guint percent);

/* NULL for a sample without any frame. */
const HlFrame *workshop_get_sampled_frame (HlSnapshot *snapshot, guint32 sample);
HlBinary *workshop_find_binary (HlSnapshot *snapshot, const char *name);

/* Compares lines and inline chains of every frame in the binary @name with what the program
 * @oracle says of the file @reference. Returns how many were inlined. */
guint workshop_assert_sources (HlSnapshot *snapshot, const char *name, const char *oracle,
                               const char *reference);

/* A mapping of @path, known by nothing but that. */
void workshop_map (HlSpaces *spaces, gint32 pid, guint64 start, guint64 length, guint64 file_offset,
                   const char *path);
