project('hotline', 'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu17', 'warning_level=2', 'buildtype=debugoptimized'],
)

gnome = import('gnome')
i18n = import('i18n')
cc = meson.get_compiler('c')

application_id = 'org.hotline.Hotline'

config = configuration_data()
config.set_quoted('HL_APPLICATION_ID', application_id)
config.set_quoted('HL_VERSION', meson.project_version())
config.set_quoted('HL_LOCALE_DIR', get_option('prefix') / get_option('localedir'))
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
configure_file(output: 'config.h', configuration: config)

add_project_arguments(
  '-D_GNU_SOURCE', '-include', 'config.h',
  cc.get_supported_arguments(
    '-Wno-unused-parameter',  # callbacks have their signatures dictated
    '-Wno-missing-field-initializers',
    '-Wduplicated-branches', '-Wduplicated-cond', '-Wfloat-conversion', '-Wformat=2',
    '-Wimplicit-fallthrough', '-Wlogical-op', '-Wmissing-prototypes', '-Wold-style-definition',
    '-Wpointer-arith', '-Wshadow', '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings',
  ),
  language: 'c',
)

# Pinning both bounds flags calls newer than Debian 12 and silences later deprecations.
foreach lib, floor : {'GLIB': '2_74', 'GDK': '4_8', 'ADW': '1_2', 'GTK_SOURCE': '5_6'}
  foreach bound : ['MIN_REQUIRED', 'MAX_ALLOWED']
    add_project_arguments(f'-D@lib@_VERSION_@bound@=@lib@_VERSION_@floor@', language: 'c')
  endforeach
endforeach

includes = include_directories('.', 'src')
gio_dep = dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system')
math_dep = cc.find_library('m')

subdir('data')
subdir('src')
subdir('helper')
subdir('help')
subdir('po')
if get_option('tests')
  subdir('tests')
endif
