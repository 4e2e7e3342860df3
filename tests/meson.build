test_env = environment({
  'G_DEBUG': 'gc-friendly',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'GSETTINGS_BACKEND': 'memory',
  'DEBUGINFOD_URLS': '',
  'LC_ALL': 'C.UTF-8',
})

subdir('support')

# Programs that tests profile are built as users build theirs: plain -O2 -g.
workload_options = ['optimization=2', 'debug=true', 'b_sanitize=none']

# Each folder adds its programs, as 'folder/name': {'sources': files(...)}, with any further
# 'dependencies' and the targets that it 'depends' on.
test_programs = {}

subdir('base')
subdir('events')
subdir('perfdata')
subdir('capture')
subdir('symbols')
subdir('annotation')
subdir('store')
subdir('query')
subdir('charts')
subdir('cli')
subdir('window')
subdir('helper')
subdir('docs')
subdir('fuzz')
subdir('bench')

foreach name, program : test_programs
  test(name,
    executable('test-' + name.replace('/', '-'), program['sources'],
      dependencies: [test_support_dep] + program.get('dependencies', []),
    ),
    args: ['--tap', '--keep-going'],
    protocol: 'tap',
    env: test_env,
    depends: program.get('depends', []),
    suite: name.split('/')[0],
    timeout: 300,
  )
endforeach
