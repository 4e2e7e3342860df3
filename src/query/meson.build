query_sources = files(
  'analysis.c',
  'analyzer.c',
  'calls.c',
  'counts.c',
  'edits.c',
  'frames.c',
  'functions.c',
  'paths.c',
  'places.c',
  'query.c',
  'row-order.c',
  'table.c',
  'tree.c',
  'view-filter.c',
)
query_deps = [profile_dep, source_dep]

subdir('annotation')
subdir('charts')
subdir('export')
subdir('stalls')

query_dep = declare_dependency(
  dependencies: query_deps,
  link_with: static_library('query', query_sources, dependencies: query_deps),
)
