#include "perfdata/sketch.h"

#include <zstd.h>

#define FILE_HEADER_SIZE 104
#define LARGEST_SEED 4096

static GPtrArray *
new_list (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) g_byte_array_unref);
}

Sketch *
sketch_new (gboolean big_endian)
{
  Sketch *sketch = g_new (Sketch, 1);

  *sketch = (Sketch){ big_endian, new_list (), new_list (), g_byte_array_new () };
  return sketch;
}

void
sketch_free (Sketch *sketch)
{
  g_ptr_array_unref (sketch->attrs);
  g_ptr_array_unref (sketch->ids);
  g_byte_array_unref (sketch->records);
  for (guint i = 0; i < HL_N_FEATURES; i++)
    g_clear_pointer (&sketch->features[i], g_byte_array_unref);
  g_free (sketch);
}

static void
run_in_both_orders (gconstpointer data)
{
  void (*test) (Sketch *) = data;

  for (int big_endian = 0; big_endian < 2; big_endian++)
    {
      g_autoptr (Sketch) sketch = sketch_new (big_endian);

      g_test_message ("%s-endian", big_endian ? "big" : "little");
      test (sketch);
    }
}

void
sketch_add_test (const char *path, void (*test) (Sketch *sketch))
{
  g_test_add_data_func (path, (gconstpointer) test, run_in_both_orders);
}

static void
put_number (const Sketch *sketch, GByteArray *out, guint64 value, guint size)
{
  for (guint i = 0; i < size; i++)
    g_byte_array_append (out, &(guint8){ value >> 8 * (sketch->big_endian ? size - 1 - i : i) }, 1);
}

static void
put_zeros (GByteArray *out, gsize count)
{
  while (count-- > 0)
    g_byte_array_append (out, &(guint8){ 0 }, 1);
}

static void
put_bytes (GByteArray *out, const GByteArray *bytes)
{
  g_byte_array_append (out, bytes->data, bytes->len);
}

static void
put_text (const Sketch *sketch, GByteArray *out, char kind, char *text)
{
  gsize length = strlen (text);
  gsize size = kind == 't' ? length : kind == 'z' ? length + 1 : (length + 8) / 8 * 8;

  if (kind == 'S')
    put_number (sketch, out, size, 4);
  g_byte_array_append (out, (guint8 *) g_strdelimit (text, "~", ' '), length);
  put_zeros (out, size - length);
}

static void
put_words (const Sketch *sketch, GByteArray *out, const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);

  for (char **word = words; *word != NULL; word++)
    {
      char kind = **word;
      char *colon = strchr (*word, ':');
      guint64 number = g_ascii_strtoull (colon != NULL ? colon + 1 : *word, NULL, 0);

      if (g_str_has_prefix (*word, "zeros:"))
        put_zeros (out, number);
      else if (colon != NULL && strchr ("tzsS", kind) != NULL)
        put_text (sketch, out, kind, colon + 1);
      else if (kind != '\0')
        put_number (sketch, out, number, kind == 'b' ? 1 : kind == 'h' ? 2 : kind == 'w' ? 4 : 8);
    }
}

void
sketch_words (const Sketch *sketch, GByteArray *out, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  put_words (sketch, out, text);
}

static void
put_header (const Sketch *sketch, GByteArray *out, guint32 type, guint16 misc, gsize body_size)
{
  g_assert_cmpuint (body_size + 8, <=, G_MAXUINT16);
  sketch_words (sketch, out, "w:%u h:%u h:%zu", type, misc, body_size + 8);
}

void
sketch_record (Sketch *sketch, guint32 type, guint16 misc, const char *format, ...)
{
  g_autoptr (GByteArray) body = g_byte_array_new ();
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  put_words (sketch, body, text);
  put_header (sketch, sketch->records, type, misc, body->len);
  put_bytes (sketch->records, body);
}

void
sketch_feature (Sketch *sketch, guint number, const char *words)
{
  if (sketch->features[number] == NULL)
    sketch->features[number] = g_byte_array_new ();
  put_words (sketch, sketch->features[number], words);
}

void
sketch_sample (Sketch *sketch, guint64 ip, guint64 time)
{
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER,
                 "%" G_GUINT64_FORMAT " w:7 w:7 %" G_GUINT64_FORMAT, ip, time);
}

void
sketch_round (Sketch *sketch)
{
  put_header (sketch, sketch->records, HL_RECORD_FINISHED_ROUND, 0, 0);
}

struct perf_event_attr
sketch_attr (guint64 sample_type)
{
  return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
                                   .size = PERF_ATTR_SIZE_VER7,
                                   .sample_period = 1,
                                   .sample_type = sample_type,
                                   .sample_id_all = 1,
                                   .exclude_guest = 1 };
}

/* Compilers fill bit fields from the low end on little-endian machines, else from the high end. */
static guint64
place_flag (const Sketch *sketch, guint64 value, guint position, guint width)
{
  return value << (sketch->big_endian ? 64 - position - width : position);
}

void
sketch_event (Sketch *sketch, struct perf_event_attr attr, const char *ids)
{
  GByteArray *bytes = g_byte_array_new ();
  GByteArray *id_bytes = g_byte_array_new ();
  guint64 flags =
      place_flag (sketch, attr.inherit, 1, 1) | place_flag (sketch, attr.exclude_kernel, 5, 1)
      | place_flag (sketch, attr.exclude_hv, 6, 1) | place_flag (sketch, attr.precise_ip, 15, 2)
      | place_flag (sketch, attr.sample_id_all, 18, 1)
      | place_flag (sketch, attr.exclude_guest, 20, 1);

  sketch_words (sketch, bytes,
                "w:%u w:%u %llu %llu %llu %llu %llu zeros:24 %llu %llu w:%u w:0 %llu zeros:1024",
                attr.type, attr.size, attr.config, attr.sample_period, attr.sample_type,
                attr.read_format, (unsigned long long) flags, attr.branch_sample_type,
                attr.sample_regs_user, attr.sample_stack_user, attr.sample_regs_intr);
  g_byte_array_set_size (bytes, MAX (attr.size, PERF_ATTR_SIZE_VER0));
  put_words (sketch, id_bytes, ids);
  g_ptr_array_add (sketch->attrs, bytes);
  g_ptr_array_add (sketch->ids, id_bytes);
}

void
sketch_compress (Sketch *sketch, guint32 type, gsize piece_size)
{
  g_autoptr (GByteArray) plain = g_steal_pointer (&sketch->records);
  g_autofree guint8 *buffer = g_malloc (G_MAXUINT16);
  ZSTD_CStream *stream = ZSTD_createCStream ();

  sketch->records = g_byte_array_new ();
  for (gsize start = 0; start < plain->len; start += piece_size)
    {
      ZSTD_inBuffer in = { plain->data + start, MIN (piece_size, plain->len - start) };
      ZSTD_outBuffer out = { buffer, G_MAXUINT16 };

      g_assert_cmpuint (ZSTD_compressStream2 (stream, &out, &in, ZSTD_e_flush), ==, 0);

      gsize padding = type == HL_RECORD_COMPRESSED2 ? -out.pos % 8 : 0;
      put_header (sketch, sketch->records, type, 0,
                  out.pos + padding + (type == HL_RECORD_COMPRESSED2 ? 8 : 0));
      if (type == HL_RECORD_COMPRESSED2)
        put_number (sketch, sketch->records, out.pos, 8);
      g_byte_array_append (sketch->records, buffer, out.pos);
      put_zeros (sketch->records, padding);
    }
  ZSTD_freeCStream (stream);
}

static void
put_features (const Sketch *sketch, GByteArray *out)
{
  gsize offset = out->len;

  for (guint i = 0; i < HL_N_FEATURES; i++)
    offset += sketch->features[i] != NULL ? 16 : 0;
  for (guint i = 0; i < HL_N_FEATURES; i++)
    if (sketch->features[i] != NULL)
      {
        sketch_words (sketch, out, "%zu %u", offset, sketch->features[i]->len);
        offset += sketch->features[i]->len;
      }
  for (guint i = 0; i < HL_N_FEATURES; i++)
    if (sketch->features[i] != NULL)
      put_bytes (out, sketch->features[i]);
}

GBytes *
sketch_as_file (const Sketch *sketch)
{
  GByteArray *out = g_byte_array_new ();
  g_autoptr (GByteArray) ids = g_byte_array_new ();
  g_autoptr (GByteArray) attrs = g_byte_array_new ();
  guint64 bits[HL_N_FEATURES / 64] = { 0 };

  for (guint i = 0; i < sketch->attrs->len; i++)
    {
      const GByteArray *own_ids = sketch->ids->pdata[i];

      put_bytes (attrs, sketch->attrs->pdata[i]);
      sketch_words (sketch, attrs, "%u %u", FILE_HEADER_SIZE + ids->len, own_ids->len);
      put_bytes (ids, own_ids);
    }
  put_number (sketch, out, HL_PERF_MAGIC, 8);
  sketch_words (sketch, out, "%u %u %u %u %u %u 0 0", FILE_HEADER_SIZE,
                ((const GByteArray *) sketch->attrs->pdata[0])->len + 16,
                FILE_HEADER_SIZE + ids->len, attrs->len, FILE_HEADER_SIZE + ids->len + attrs->len,
                sketch->records->len);
  for (guint i = 0; i < HL_N_FEATURES; i++)
    bits[i / 64] |= (guint64) (sketch->features[i] != NULL) << i % 64;
  for (guint i = 0; i < G_N_ELEMENTS (bits); i++)
    put_number (sketch, out, bits[i], 8);
  put_bytes (out, ids);
  put_bytes (out, attrs);
  put_bytes (out, sketch->records);
  put_features (sketch, out);
  return g_byte_array_free_to_bytes (out);
}

GBytes *
sketch_as_pipe (const Sketch *sketch)
{
  GByteArray *out = g_byte_array_new ();

  put_number (sketch, out, HL_PERF_MAGIC, 8);
  put_number (sketch, out, 16, 8);
  for (guint i = 0; i < sketch->attrs->len; i++)
    {
      const GByteArray *attr = sketch->attrs->pdata[i];
      const GByteArray *ids = sketch->ids->pdata[i];

      put_header (sketch, out, HL_RECORD_ATTR, 0, attr->len + ids->len);
      put_bytes (out, attr);
      put_bytes (out, ids);
    }
  for (guint i = 0; i < HL_N_FEATURES; i++)
    if (sketch->features[i] != NULL)
      {
        put_header (sketch, out, HL_RECORD_FEATURE, 0, 8 + sketch->features[i]->len);
        put_number (sketch, out, i, 8);
        put_bytes (out, sketch->features[i]);
      }
  put_bytes (out, sketch->records);
  return g_byte_array_free_to_bytes (out);
}

const char *
sketch_save (GBytes *bytes, const char *name)
{
  const char *path = hl_test_path (name);
  g_autoptr (GError) error = NULL;
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  g_file_set_contents_full (path, data, (gssize) size, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                            &error);
  g_assert_no_error (error);
  if (size <= LARGEST_SEED)
    hl_test_offer_seed ("perfdata", data, size);
  return path;
}
