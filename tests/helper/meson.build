rig_dep = declare_dependency(
  dependencies: tally_dep,
  link_with: static_library('rig', 'rig.c', dependencies: [test_support_dep, tally_dep]),
)

foreach name : ['access', 'promises']
  test_programs += {f'helper/@name@': {
    'sources': files(f'test-@name@.c'),
    'dependencies': [rig_dep],
    'depends': [capture_workload, helper, hotline_cli],
  }}
endforeach
test_programs += {'helper/unit': {'sources': files('test-unit.c')}}

test('helper/window', files('test-window.py'),
  protocol: 'tap',
  env: test_env,
  depends: window_programs + [helper],
  suite: 'helper',
  timeout: 900,
)
