/* The records that tell a reader what was there before the kernel's own records begin. */
#pragma once

#include "capture/tap.h"

void hl_preamble_add_machine (GByteArray *out, const HlCaptureSpec *spec);

/* @kernel_start is the address of its code. */
void hl_preamble_add_kernel (GByteArray *out, const HlTap *tap, guint64 kernel_start);

/* The names and maps of the target's threads. */
void hl_preamble_add_tasks (GByteArray *out, const HlTap *tap);
