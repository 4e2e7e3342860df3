/* Appends the fields of a protocol buffer to a message. */
#pragma once

#include <glib.h>

/* A bare number, as in a packed field. */
void hl_protobuf_append_varint (GString *message, guint64 value);

void hl_protobuf_add_number (GString *message, guint field, guint64 value);
void hl_protobuf_add_bytes (GString *message, guint field, const char *bytes, gsize size);

/* Adds @part, a message or packed numbers, and empties it for the next. */
void hl_protobuf_move (GString *message, guint field, GString *part);
