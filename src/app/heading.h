/* The title of a recording, over the counts that its percentages divide by. */
#pragma once

#include "app/document.h"

#include <adwaita.h>

AdwWindowTitle *hl_heading_new (HlDocument *document, const char *title);
