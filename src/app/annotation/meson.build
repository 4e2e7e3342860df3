app_sources += files(
  'arrows.c',
  'code-sheet.c',
  'code-view.c',
  'details.c',
  'downloads.c',
  'editor.c',
  'finder.c',
  'gutter.c',
  'keys.c',
  'labels.c',
  'page.c',
  'pane.c',
  'source-notice.c',
  'spread.c',
)
app_ui += [
  'annotation-details.ui',
  'annotation-finder.ui',
  'annotation-notice.ui',
  'annotation.css',
  'annotation.ui',
  'languages/hotline-assembly.lang',
]
