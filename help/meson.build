pages = run_command('ls', 'C', check: true).stdout().split()
gnome.yelp(meson.project_name(), sources: pages)
install_man('man/hotline.1', 'man/hotline-cli.1')

test('data/manual', find_program('yelp-check', required: false, disabler: true),
  args: ['links', meson.current_source_dir() / 'C'],
  suite: 'data',
)
