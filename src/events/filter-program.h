/* Comparisons as a BPF program, assembled here so that no compiler is ever needed. */
#pragma once

#include "events/comparison.h"

typedef struct
{
  /* On a tracepoint the program runs for every user of it, so it must never reject. */
  gboolean on_tracepoint;
  /* Adds what passes to slot 0 of this per-CPU array and takes no samples; else -1. A program that
   * counts tests all comparisons, and any other only those that are in_kernel. */
  int count_map_fd;
  /* On a tracepoint, takes a sample of what passes through this CPU's event in the map; else -1. */
  int output_map_fd;
} HlProgramOptions;

/* All return a descriptor, or -1 with errno set. */
int hl_filter_program_load (GArray *comparisons, const HlProgramOptions *options);
int hl_filter_count_map_new (void);
int hl_filter_output_map_new (void);
