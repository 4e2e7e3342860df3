workshop_dep = declare_dependency(
  link_with: static_library('workshop', 'workshop.c', dependencies: test_support_dep),
)

foreach name : ['aarch64', 'identity', 'jit', 'names', 'stacks', 'stepping', 'toolchains']
  test_programs += {f'symbols/@name@': {
    'sources': files(f'test-@name@.c'),
    'dependencies': [workshop_dep],
    'depends': [hotline_cli],
  }}
endforeach
