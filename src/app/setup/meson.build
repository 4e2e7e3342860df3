app_sources += files(
  'dialog.c', 'event-row.c', 'mistake-line.c', 'picker.c', 'setup.c', 'text.c', 'tracepoints.c',
)
app_ui += ['event-picker.ui', 'event-row.ui', 'setup-dialog.ui']
