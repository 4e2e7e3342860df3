capture_workload = executable('workload', 'workload.c',
  dependencies: dependency('threads'),
  override_options: workload_options,
)

single_instance = executable('single-instance', 'single-instance.c',
  dependencies: gio_dep,
  override_options: workload_options,
)

tally_dep = declare_dependency(
  link_with: static_library('tally', 'tally.c', dependencies: test_support_dep),
)

foreach name : ['events', 'launch', 'plan', 'spec', 'targets']
  test_programs += {f'capture/@name@': {
    'sources': files(f'test-@name@.c') + (name == 'plan' ? files('../events/machine.c') : []),
    'dependencies': [tally_dep],
    'depends': [capture_workload, single_instance],
  }}
endforeach
