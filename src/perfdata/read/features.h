/* What the feature sections mean. */
#pragma once

#include "perfdata/read/header.h"

/* Takes from the header's feature @number what the reader needs, or counts it as unknown. A
 * damaged feature gives what it can. */
void hl_feature_apply (HlHeader *header, guint number);
