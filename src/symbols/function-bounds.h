/* Where functions begin and end according to .eh_frame, which stripping leaves in place. */
#pragma once

#include "symbols/ranges.h"

#include <gelf.h>

void hl_function_bounds_load (HlRanges *bounds, Elf *elf);
