/* The kernel's symbol table, read from a descriptor only as far as it is needed. */
#pragma once

#include <glib.h>

typedef struct HlKallsyms HlKallsyms;

/* Takes over @fd. */
HlKallsyms *hl_kallsyms_new (int fd);
void hl_kallsyms_free (HlKallsyms *kallsyms);

/* Where the kernel's code begins; 0 if addresses are hidden. */
guint64 hl_kallsyms_get_start (const HlKallsyms *kallsyms);

/* Any thread may call this. */
GBytes *hl_kallsyms_dup_text (HlKallsyms *kallsyms);
