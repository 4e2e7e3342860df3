subdir('kernel')

capture_deps = [capture_kernel_dep, perfdata_dep]
capture_dep = declare_dependency(
  dependencies: capture_deps,
  link_with: static_library('capture',
    'application.c',
    'capture.c',
    'client.c',
    'counters.c',
    'kallsyms.c',
    'launch.c',
    'notices.c',
    'options.c',
    'preamble.c',
    'processes.c',
    'queue.c',
    'run.c',
    'tap.c',
    'stream.c',
    'title.c',
    'watch.c',
    dependencies: capture_deps,
  ),
)
