/* The running processes, busiest first, kept current while on show. */
#pragma once

#include <adwaita.h>

/* Emits "chosen" with a pid. */
#define HL_TYPE_PROCESS_LIST (hl_process_list_get_type ())
G_DECLARE_FINAL_TYPE (HlProcessList, hl_process_list, HL, PROCESS_LIST, AdwBin)

void hl_process_list_set_search (HlProcessList *self, const char *text);
void hl_process_list_choose_first (HlProcessList *self);
