#pragma once

#include <stdint.h>

#define N_SELF_MAPS 8
#define N_SELF_SAMPLES 20

typedef struct
{
  uint64_t start, length, file_offset;
  char path[1024];
} SelfMap;

typedef struct
{
  uint64_t registers[33];
  uint64_t chain_length, chain[64];
  uint64_t stack_size;
  uint8_t stack[16384];
} SelfSample;

typedef struct
{
  uint64_t n_maps;
  SelfMap maps[N_SELF_MAPS];
  SelfSample samples[N_SELF_SAMPLES];
} SelfSampling;
