json_dep = dependency('json-glib-1.0', include_type: 'system')

hotline_cli = executable('hotline-cli',
  'diff.c',
  'input.c',
  'json.c',
  'main.c',
  'options.c',
  'report.c',
  'rows-json.c',
  'rows-text.c',
  'rows.c',
  'view.c',
  dependencies: [engine_dep, json_dep],
  install: true,
)
