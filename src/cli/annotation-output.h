/* Printing an annotation. */
#pragma once

#include "query/annotation/annotation.h"

typedef struct
{
  HlScale scale;
  gboolean no_assembly;
} HlCliAnnotationStyle;

void hl_cli_print_annotation_text (const HlAnnotation *annotation, HlCliAnnotationStyle style);
void hl_cli_print_annotation_json (const HlAnnotation *annotation, HlCliAnnotationStyle style);
