events_workload = executable('workload', 'workload.c', override_options: workload_options)

test_programs += {
  'events/grammar': {'sources': files('test-grammar.c', 'machine.c')},
  'events/filters': {'sources': files('test-filters.c', 'machine.c')},
  'events/rates': {'sources': files('test-rates.c', 'machine.c')},
  'events/commands': {
    'sources': files('test-commands.c'),
    'depends': [hotline_cli, events_workload],
  },
}
