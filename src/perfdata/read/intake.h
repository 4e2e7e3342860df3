/* Feeds an input's bytes through scanners, so that its records become available in time order. */
#pragma once

#include "perfdata/read/header.h"
#include "perfdata/read/input.h"
#include "perfdata/read/order.h"

typedef struct HlIntake HlIntake;

typedef enum
{
  HL_INTAKE_ADVANCED,
  HL_INTAKE_CAUGHT_UP, /* the next step may block */
  HL_INTAKE_ENDED,     /* with the error set if by a failure */
} HlIntakeResult;

/* All three must outlive it. A file's header is read at once, which is all that can fail. */
HlIntake *hl_intake_new (HlInput *input, HlHeader *header, HlOrder *order, GError **error);
void hl_intake_free (HlIntake *intake);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlIntake, hl_intake_free)

HlIntakeResult hl_intake_step (HlIntake *intake, GCancellable *cancellable, GError **error);

/* The share of a file's bytes that have been scanned; 0 for a stream. */
double hl_intake_get_progress (const HlIntake *intake);
