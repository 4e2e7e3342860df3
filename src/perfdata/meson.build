perfdata_sources = files('record-filter.c', 'record-names.c', 'summary.c')
subdir('read')
subdir('write')

perfdata_deps = [
  base_dep,
  events_dep,
  dependency('liblzma', include_type: 'system'),
  dependency('libzstd', include_type: 'system'),
]
perfdata_dep = declare_dependency(
  dependencies: perfdata_deps,
  link_with: static_library('perfdata', perfdata_sources, dependencies: perfdata_deps),
)
