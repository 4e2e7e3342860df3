test_support_deps = [engine_dep, dependency('json-glib-1.0', include_type: 'system')]
test_support_dep = declare_dependency(
  include_directories: include_directories('..'),
  dependencies: test_support_deps,
  link_with: static_library('test-support',
    'made-up.c',
    'support.c',
    include_directories: include_directories('..'),
    dependencies: test_support_deps,
  ),
)
