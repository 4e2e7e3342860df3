source_deps = [
  base_dep,
  symbols_dep,
  dependency('capstone', include_type: 'system'),
  dependency('gmodule-no-export-2.0', include_type: 'system'),
  dependency('libdebuginfod', include_type: 'system').partial_dependency(
    compile_args: true, includes: true),
]
source_dep = declare_dependency(
  dependencies: source_deps,
  link_with: static_library('source',
    'cache.c',
    'debuginfod.c',
    'disassembler.c',
    'keeper.c',
    'listing.c',
    'mappings.c',
    'match.c',
    'source.c',
    'text.c',
    dependencies: source_deps,
  ),
)
