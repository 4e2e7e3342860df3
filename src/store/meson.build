store_deps = [capture_dep, source_dep, profile_dep, dependency('libzstd', include_type: 'system')]
store_dep = declare_dependency(
  dependencies: store_deps,
  link_with: static_library('store',
    'session.c',
    dependencies: [base_dep] + store_deps,
  ),
)
