sketch_dep = declare_dependency(
  link_with: static_library('sketch', 'reading.c', 'sketch.c', dependencies: test_support_dep),
)

foreach name : ['corpus', 'damage', 'export', 'layouts', 'perf', 'records', 'simpleperf']
  test_programs += {
    f'perfdata/@name@': {
      'sources': files(f'test-@name@.c'),
      'dependencies': [sketch_dep],
      'depends': [hotline_cli],
    },
  }
endforeach
