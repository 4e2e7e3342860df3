#include "query/export/protobuf.h"

enum
{
  WIRE_VARINT = 0,
  WIRE_BYTES = 2,
};

void
hl_protobuf_append_varint (GString *message, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    g_string_append_c (message, (char) (value | 0x80));
  g_string_append_c (message, (char) value);
}

void
hl_protobuf_add_number (GString *message, guint field, guint64 value)
{
  hl_protobuf_append_varint (message, field << 3 | WIRE_VARINT);
  hl_protobuf_append_varint (message, value);
}

void
hl_protobuf_add_bytes (GString *message, guint field, const char *bytes, gsize size)
{
  hl_protobuf_append_varint (message, field << 3 | WIRE_BYTES);
  hl_protobuf_append_varint (message, size);
  g_string_append_len (message, bytes, (gssize) size);
}

void
hl_protobuf_move (GString *message, guint field, GString *part)
{
  hl_protobuf_add_bytes (message, field, part->str, part->len);
  g_string_truncate (part, 0);
}
