/* Times annotating a function in a profile that is open. Usage: annotation RECORDING SYMBOL */
#include "query/annotation/annotation.h"
#include "query/table.h"
#include "store/session.h"

#include <stdio.h>

int
main (int argc, char **argv)
{
  g_autoptr (HlSession) session = hl_session_new_for_path (argv[1], NULL);
  g_autoptr (GError) error = NULL;

  if (!hl_session_run (session, NULL, &error))
    g_error ("%s", error->message);

  g_autoptr (HlSnapshot) snapshot = hl_profile_dup_snapshot (hl_session_get_profile (session));
  g_autoptr (HlAnalyzer) analyzer = hl_analyzer_new ();
  g_autoptr (HlAnalysis) analysis = hl_analysis_new (analyzer, snapshot, NULL, &(HlQuery){ 0 });
  HlAnnotationSpec spec = { hl_table_find_function (analysis, argv[2]) };

  if (spec.function == NULL)
    g_error ("%s has no samples", argv[2]);

  gint64 start_us = g_get_monotonic_time ();
  hl_annotation_unref (hl_annotation_new (analysis, &spec, NULL));
  printf ("%.3f s\n", (double) (g_get_monotonic_time () - start_us) / G_USEC_PER_SEC);
  return 0;
}
