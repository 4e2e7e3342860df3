harnesses = [
  'cfi',
  'jit',
  'events',
  'filters',
  'names',
  'perfdata',
]

foreach name : harnesses
  test_programs += {f'fuzz/@name@': {
    'sources': files(f'fuzz-@name@.c', 'replay.c'),
    'dependencies': [declare_dependency(compile_args: f'-DHL_HARNESS="@name@"')],
  }}
  if get_option('fuzzers')
    executable(f'fuzz-@name@', f'fuzz-@name@.c',
      dependencies: test_support_dep,
      link_args: '-fsanitize=fuzzer',
    )
  endif
endforeach
