app_deps = [
  engine_dep,
  dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
  dependency('gtksourceview-5', version: '>= 5.6', include_type: 'system'),
]

app_sources = files(
  'application-grid.c',
  'application.c',
  'command-dialog.c',
  'comparing.c',
  'dialogs.c',
  'document.c',
  'event-switcher.c',
  'exporting.c',
  'footer.c',
  'heading.c',
  'info-page.c',
  'notices.c',
  'output-pane.c',
  'process-list.c',
  'profile-page.c',
  'recordings.c',
  'saving.c',
  'settings.c',
  'start-page.c',
  'tab-stop.c',
  'window-actions.c',
  'window.c',
  'worker.c',
)

# Paths below ui/. Each becomes the resource /org/hotline/Hotline/PATH; every .css is loaded at
# start, and icons/scalable/actions/ is in the icon theme.
app_ui = [
  'command-dialog.ui',
  'footer.ui',
  'gtk/help-overlay.ui',
  'icons/scalable/apps/org.hotline.Hotline-symbolic.svg',
  'icons/scalable/apps/org.hotline.Hotline.svg',
  'info-page.ui',
  'preferences.ui',
  'profile-page.ui',
  'start-page.ui',
  'style.css',
  'window.ui',
]

subdir('views')
subdir('annotation')
subdir('setup')
subdir('counters')
subdir('waiting')

ui_dir = meson.project_source_root() / 'ui'
app_resources = gnome.compile_resources('resources',
  configure_file(
    input: ui_dir / 'hotline.gresource.xml.in',
    output: 'hotline.gresource.xml',
    configuration: {'FILES': '</file><file>'.join(app_ui)},
  ),
  source_dir: ui_dir,
  c_name: 'hl',
)

# Compiled beside the program, where it is found when run from the build folder.
schema = files(meson.project_source_root() / 'data' / application_id + '.gschema.xml')
compiled_schema = custom_target('schema',
  input: schema,
  output: 'gschemas.compiled',
  command: [
    find_program('glib-compile-schemas'), '--strict', '--targetdir=@OUTDIR@',
    meson.project_source_root() / 'data',
  ],
)
install_data(schema, install_dir: get_option('datadir') / 'glib-2.0' / 'schemas')

links = []
foreach name, folder : {
  'help': meson.project_source_root() / 'help' / 'C',
  'locale': meson.project_build_root() / 'po',
}
  links += custom_target(output: name, command: ['ln', '-sfn', folder, '@OUTPUT@'])
endforeach

app_library = static_library('app', app_sources, app_resources, dependencies: app_deps)
hotline = executable('hotline', 'main.c', compiled_schema, links,
  dependencies: app_deps,
  link_whole: app_library,
  install: true,
)
