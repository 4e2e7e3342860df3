/* What the writer and the reader of the names section agree on. */
#pragma once

#include <glib.h>

#define HL_NAMES_MAGIC "HOTLINE"
#define HL_NAMES_VERSION 1

typedef struct
{
  char magic[8];
  guint32 version_le;
  guint32 reserved;
} HlNamesHeader;

#define HL_NAMES_BINARY_TYPE "(aya(ttu)a(tuuu)a(uumay))"
#define HL_NAMES_TYPE "(aya" HL_NAMES_BINARY_TYPE ")"

/* A string is its offset in the section's strings; 0 stands for none. */
typedef struct
{
  guint64 start, end;
  guint32 name, padding;
} HlNamesSymbol;

typedef struct
{
  guint64 address;
  guint32 function, file, line, padding;
} HlNamesLevel;
