base_deps = [gio_dep, math_dep]
base_dep = declare_dependency(
  include_directories: includes,
  dependencies: base_deps,
  link_with: static_library('base',
    'column.c',
    'id-map.c',
    'memory.c',
    'sort.c',
    'text.c',
    include_directories: includes,
    dependencies: base_deps,
  ),
)
