/* A flame graph that needs no other file. Each box is a nested <svg>, which clips its own label and
 * takes its place in percent, so the graph can fill any window. */
#include "query/charts/flame.h"
#include "query/export/formats.h"

#include <glib/gi18n.h>

#define ROW_HEIGHT 18
#define HEADING_HEIGHT 56
#define MARGIN 12
#define MIN_BOX_WIDTH (1.0 / 10000)

static const char style[] =
    "text{font:12px sans-serif;fill:#000;pointer-events:none;white-space:pre}"
    "#heading{font-size:16px;font-weight:bold}#hint{fill:#5e5c64}"
    "#boxes rect{stroke:#fff;stroke-width:1;cursor:pointer}"
    "#boxes svg:hover rect{stroke:#000}";

/* It reads positions alone, never a name. */
static const char script[] =
    "document.documentElement.setAttribute('width','100%');\n"
    "const boxes=[...document.querySelectorAll('#boxes>svg')].map(element=>({element,"
    "x:parseFloat(element.getAttribute('x')),width:parseFloat(element.getAttribute('width'))}));\n"
    "function zoom(to){for(const box of boxes){"
    "const left=Math.max(box.x,to.x),right=Math.min(box.x+box.width,to.x+to.width);"
    "box.element.style.display=right-left>1e-5?'':'none';"
    "box.element.setAttribute('x',(left-to.x)/to.width*100+'%');"
    "box.element.setAttribute('width',Math.max(right-left,0)/to.width*100+'%');}}\n"
    "for(const box of boxes)box.element.onclick=()=>zoom(box);\n"
    "document.onkeydown=event=>{if(event.key=='Escape')zoom(boxes[0]);};\n";

static void
append_text (GString *out, const char *text)
{
  g_autoptr (GString) escaped = g_string_new (NULL);
  g_autofree char *markup = g_markup_escape_text (text, -1);

  /* These two are valid UTF-8, but XML has no way to write them. */
  g_string_assign (escaped, markup);
  g_string_replace (escaped, "\xef\xbf\xbe", "\xef\xbf\xbd", 0);
  g_string_replace (escaped, "\xef\xbf\xbf", "\xef\xbf\xbd", 0);
  g_string_append (out, escaped->str);
}

static char *
format_number (const char *format, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return g_strdup (g_ascii_formatd (text, sizeof text, format, value));
}

static char *
describe_weight (const HlAnalysis *analysis, HlWeight weight)
{
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];
  gboolean is_time = hl_snapshot_event_is_time (side->snapshot, side->event);
  g_autofree char *percent =
      format_number ("%.2f", hl_analysis_get_percent (analysis, HL_SIDE_CURRENT, weight.period));
  g_autofree char *amount =
      is_time ? format_number ("%.2f", weight.period / 1e6) : format_number ("%.0f", weight.period);
  g_autofree char *count = format_number ("%.0f", weight.samples);
  g_autofree char *samples =
      g_strdup_printf (ngettext ("%s sample", "%s samples", (gulong) weight.samples), count);

  return g_strdup_printf ("%s%%, %s%s, %s", percent, amount, is_time ? " ms" : "", samples);
}

static void
append_box (GString *out, const HlFlame *flame, const HlFlameBox *box)
{
  g_autofree char *x = format_number ("%.6f", 100 * box->x);
  g_autofree char *width = format_number ("%.6f", 100 * box->width);
  g_autofree char *weight = describe_weight (flame->analysis, box->costs[HL_SIDE_CURRENT].total);

  g_string_append_printf (out, "<svg x='%s%%' width='%s%%' y='%u' height='%d'><title>", x, width,
                          HEADING_HEIGHT + box->depth * ROW_HEIGHT, ROW_HEIGHT);
  append_text (out, hl_flame_box_get_name (box, HL_NAME_PLAIN));
  g_string_append_c (out, '\n');
  if (box->place != NULL && box->place->dso != NULL)
    {
      append_text (out, box->place->dso);
      g_string_append_c (out, '\n');
    }
  append_text (out, weight);
  g_string_append_printf (
      out, "</title><rect width='100%%' height='%d' fill='#%06x'/><text x='4' y='13'>", ROW_HEIGHT,
      hl_flame_get_color (flame, box, FALSE));
  append_text (out, hl_flame_box_get_name (box, HL_NAME_SHORT));
  g_string_append (out, "</text></svg>\n");
}

static void
append_heading (GString *out, const HlFlame *flame)
{
  const HlAnalysisSide *side = &flame->analysis->sides[HL_SIDE_CURRENT];

  g_string_append_printf (out, "<text id='heading' x='%d' y='24'>", MARGIN);
  if (flame->n_boxes == 0)
    append_text (out, _ ("No samples"));
  else
    {
      g_autofree char *weight = describe_weight (flame->analysis, side->kept);
      g_autofree char *heading =
          g_strdup_printf ("%s: %s", side->snapshot->events[side->event].name, weight);

      append_text (out, heading);
      g_string_append_printf (out, "</text>\n<text id='hint' x='%d' y='44'>", MARGIN);
      append_text (out, _ ("Callers are above their callees. Click a box to zoom in, and press "
                           "Escape to zoom out."));
    }
  g_string_append (out, "</text>\n");
}

void
hl_export_svg (HlAnalysis *analysis, HlExportSink *sink)
{
  HlTree *tree = hl_tree_get (analysis, HL_KEY_COMM | HL_KEY_SYMBOL, FALSE);
  g_autoptr (HlFlame) flame = hl_flame_new (tree, &(HlFlameSpec){ .min_width = MIN_BOX_WIDTH });
  GString *out = sink->buffer;
  guint height = HEADING_HEIGHT + flame->n_levels * ROW_HEIGHT + MARGIN;

  g_string_append_printf (out,
                          "<?xml version='1.0' encoding='UTF-8'?>\n"
                          "<svg xmlns='http://www.w3.org/2000/svg' width='1200' height='%u'>\n"
                          "<style>%s</style>\n<rect width='100%%' height='100%%' fill='#fff'/>\n",
                          height, style);
  append_heading (out, flame);
  g_string_append (out, "<g id='boxes'>\n");
  for (guint i = 0; i < flame->n_boxes && hl_export_sink_drain (sink); i++)
    append_box (out, flame, &flame->boxes[i]);
  g_string_append_printf (out, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", script);
}
