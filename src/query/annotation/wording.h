/* What the window and the terminal say about an annotation. All of it is printable. */
#pragma once

#include "query/annotation/annotation.h"

typedef enum
{
  HL_PLACE_NAME,   /* parser.c:119 */
  HL_PLACE_FOLDER, /* …/src/parser.c:119 */
  HL_PLACE_FULL,   /* the whole path to where the file is now */
} HlPlaceStyle;

/* Where a file that the debug info names is now. */
const char *hl_annotation_get_current_path (const HlAnnotation *annotation, const char *file);

char *hl_annotation_dup_place (const HlAnnotation *annotation, const char *file, guint32 line,
                               HlPlaceStyle style);

/* An instruction's module and address, and its place; in full also its chain of inlining. */
char *hl_annotation_dup_instruction_place (const HlAnnotation *annotation, guint32 instruction,
                                           HlPlaceStyle style);

/* NULL unless the text is known to be what was compiled. */
char *hl_annotation_dup_line_text (const HlAnnotation *annotation, guint32 line);
char *hl_instruction_dup_text (const HlInstruction *instruction);
char *hl_callee_dup_name (const HlCallee *call, HlNameStyle style);

/* The spot's costliest call, or the one with this short @name; NULL if there is none. */
const HlCallee *hl_annotation_find_call (const HlAnnotation *annotation, HlSpot spot,
                                         const char *name);

/* A sentence for either end of a skid; else NULL. */
char *hl_annotation_dup_skid_note (const HlAnnotation *annotation, HlSpot spot);

/* A few words to follow a line or an instruction: skid, else its costliest call. May be NULL. */
char *hl_annotation_dup_remark (const HlAnnotation *annotation, HlSpot spot);

/* What the reader must know about the text of a file, or with HL_NO_INDEX about there being no
 * files; NULL if nothing. */
char *hl_annotation_dup_notice (const HlAnnotation *annotation, guint32 file);
