json_dep = dependency('json-glib-1.0', include_type: 'system')

hotline_cli = executable('hotline-cli',
  'diff.c',
  'input.c',
  'json.c',
  'live.c',
  'main.c',
  'options.c',
  'report.c',
  'rows-json.c',
  'rows-text.c',
  'rows.c',
  'top.c',
  'view.c',
  dependencies: [engine_dep, json_dep],
  build_by_default: false,
)
