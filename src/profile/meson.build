profile_deps = [perfdata_dep, symbols_dep]
profile_dep = declare_dependency(
  dependencies: profile_deps,
  link_with: static_library('profile',
    'carried.c',
    'chain.c',
    'profile.c',
    'snapshot.c',
    'stacks.c',
    'tables.c',
    'threads.c',
    'waits.c',
    dependencies: profile_deps,
  ),
)
