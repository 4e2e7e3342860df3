store_workload = executable('store-workload', 'workload.c',
  dependencies: dependency('threads'),
  override_options: workload_options,
)
stalling_app = executable('stalling-app', 'stalling-app.c',
  dependencies: dependency('gtk4', include_type: 'system'),
  override_options: workload_options,
)

foreach name : ['names', 'save', 'spool', 'waits']
  test_programs += {
    f'store/@name@': {
      'sources': files('recordings.c', f'test-@name@.c'),
      'depends': [hotline_cli, store_workload, stalling_app],
    },
  }
endforeach
