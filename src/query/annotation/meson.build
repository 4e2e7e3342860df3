query_sources += files(
  'annotation.c',
  'figures.c',
  'lines.c',
  'modules.c',
  'sites.c',
  'tally.c',
  'wording.c',
)
