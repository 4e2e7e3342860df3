# Each folder may include only from the ones before it.
subdir('base')
subdir('events')
subdir('perfdata')
subdir('capture')
subdir('symbols')
subdir('source')
subdir('profile')
subdir('store')
subdir('query')

engine_dep = declare_dependency(dependencies: [
  base_dep, events_dep, perfdata_dep, capture_dep, symbols_dep, source_dep, profile_dep, store_dep,
  query_dep,
])

subdir('cli')
subdir('app')
