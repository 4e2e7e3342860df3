helper_config = {'helper': get_option('prefix') / get_option('libexecdir') / 'hotline-helper'}

# The system bus and polkit read their policies from here alone, whatever the prefix.
system_datadir = '/usr/share'

install_data('org.hotline.policy',
  install_dir: system_datadir / 'polkit-1/actions',
  install_tag: 'helper',
)
install_data('org.hotline.Helper1.conf',
  install_dir: system_datadir / 'dbus-1/system.d',
  install_tag: 'helper',
)

configure_file(
  input: 'org.hotline.Helper1.service.in',
  output: '@BASENAME@',
  configuration: helper_config,
  install_dir: system_datadir / 'dbus-1/system-services',
  install_tag: 'helper',
)

configure_file(
  input: 'hotline-helper.service.in',
  output: '@BASENAME@',
  configuration: helper_config,
  install_dir: get_option('prefix') / 'lib/systemd/system',
  install_tag: 'helper',
)
