cli_workloads = []
foreach name : ['phases', 'split']
  cli_workloads += executable(name, f'@name@.c', override_options: workload_options)
endforeach

foreach name : ['diff', 'report', 'top']
  test_programs += {f'cli/@name@': {
    'sources': files(f'test-@name@.c', 'reports.c'),
    'depends': [hotline_cli, cli_workloads],
  }}
endforeach
