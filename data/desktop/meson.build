datadir = get_option('datadir')
po_dir = meson.project_source_root() / 'po'

desktop_file = i18n.merge_file(
  input: application_id + '.desktop.in',
  output: application_id + '.desktop',
  type: 'desktop',
  po_dir: po_dir,
  install: true,
  install_dir: datadir / 'applications',
)
metainfo_file = i18n.merge_file(
  input: application_id + '.metainfo.xml.in',
  output: application_id + '.metainfo.xml',
  po_dir: po_dir,
  install: true,
  install_dir: datadir / 'metainfo',
)
install_data(application_id + '.mime.xml',
  rename: application_id + '.xml',
  install_dir: datadir / 'mime' / 'packages',
)

# The program carries the icons too, for when it runs from the build folder.
icons = meson.project_source_root() / 'ui' / 'icons' / 'scalable' / 'apps'
install_data(icons / application_id + '.svg',
  install_dir: datadir / 'icons' / 'hicolor' / 'scalable' / 'apps',
)
install_data(icons / application_id + '-symbolic.svg',
  install_dir: datadir / 'icons' / 'hicolor' / 'symbolic' / 'apps',
)

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: true,
  update_desktop_database: true,
  update_mime_database: true,
)

test('data/desktop-file', find_program('desktop-file-validate'), args: desktop_file, suite: 'data')
test('data/metainfo', find_program('appstreamcli'),
  args: ['validate', '--no-net', metainfo_file],
  suite: 'data',
)

foreach program : ['hotline', 'hotline-cli']
  install_data('hotline.bash',
    rename: program,
    install_dir: datadir / 'bash-completion' / 'completions',
  )
endforeach
