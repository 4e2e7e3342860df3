executable('fixed-work', 'fixed-work.c', dependencies: gio_dep, override_options: workload_options)
executable('queries', 'queries.c', dependencies: test_support_dep)
executable('empty-window', 'empty-window.c',
  dependencies: dependency('libadwaita-1', include_type: 'system'),
)
executable('main-loop', 'main-loop.c', dependencies: app_deps, link_whole: app_library)
executable('annotation', 'annotation.c', dependencies: engine_dep)
