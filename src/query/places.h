/* An analyzer's places, each made once. Place 0 is none. */
#pragma once

#include "query/tree.h"

#define HL_SAMPLE_KEYS (HL_KEY_COMM | HL_KEY_PID | HL_KEY_TID | HL_KEY_CPU)
#define HL_FRAME_KEYS (HL_KEY_DSO | HL_KEY_SYMBOL | HL_KEY_SRCLINE)

typedef struct HlPlaces HlPlaces;

HlPlaces *hl_places_new (void);
void hl_places_free (HlPlaces *places);

/* HlPlace pointers, by id. */
HlColumn *hl_places_get_all (HlPlaces *places);

/* The members that a function decides. */
HlPlace hl_place_for_function (const HlFunction *function);

/* The place that has only @keys of @place. */
guint32 hl_places_intern (HlPlaces *places, const HlPlace *place, HlKeys keys);

/* The place that has the sample keys of one place and the frame keys of another. */
guint32 hl_places_combine (HlPlaces *places, guint32 sample_place, guint32 frame_place);
