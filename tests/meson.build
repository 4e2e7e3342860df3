test_env = {
  'G_DEBUG': 'gc-friendly',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'GSETTINGS_BACKEND': 'memory',
  'DEBUGINFOD_URLS': '',
  'LC_ALL': 'C.UTF-8',
  'G_SLICE': 'always-malloc',
  # GLib has no frame pointers, so only the slow unwinder can tell who called g_malloc().
  'ASAN_OPTIONS': 'fast_unwind_on_malloc=0:malloc_context_size=8',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions="@0@"'.format(
    meson.current_source_dir() / 'support/leaks.supp'),
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}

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
