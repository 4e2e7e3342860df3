/* The generated code of one process, kept up with the file in which its runtime announces it.
 * Any thread may call these. */
#pragma once

#include "symbols/locate.h"

#define HL_JIT_SAVED_TYPE "a(utttay)"

typedef struct HlJit HlJit;

/* @machine holds an atomic pointer; it and @generation outlive the result. */
HlJit *hl_jit_new (gint32 pid, const HlMachine **machine, guint *generation);
void hl_jit_free (HlJit *jit);

/* The process mapped the jitdump at @path, which is then read in place of perf-PID.map. */
void hl_jit_set_dump (HlJit *jit, const char *path, guint64 time_ns);
/* Process @pid, which may only have inherited the code, has ended. */
void hl_jit_finish (HlJit *jit, gint32 pid);

/* A number that changes whenever what an ip resolves to does. */
guint hl_jit_get_epoch (HlJit *jit, guint64 time_ns);
guint64 hl_jit_resolve (HlJit *jit, guint64 ip, guint64 time_ns);

/* The time of day at which the runtime made its file, before compiling anything; 0 if unknown. */
gint64 hl_jit_get_started_ns (HlJit *jit);

gboolean hl_jit_has_names (HlJit *jit);
gboolean hl_jit_find_symbol (HlJit *jit, guint64 address, HlSymbol *symbol);
gboolean hl_jit_find_line (HlJit *jit, guint64 address, HlSourceFrame *frame);
GBytes *hl_jit_read (HlJit *jit, guint64 start, guint64 end);

/* What resolving needs, as a floating HL_JIT_SAVED_TYPE. Once restored, no file is read. */
GVariant *hl_jit_save (HlJit *jit);
void hl_jit_restore (HlJit *jit, GVariant *saved, gint64 started_ns);
