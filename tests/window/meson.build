window_programs = [
  helper,
  hotline,
  hotline_cli,
  events_workload,
  stalling_app,
  executable('workload', 'workload.c', override_options: workload_options),
  executable('scenes', 'scenes.c',
    dependencies: dependency('threads'),
    override_options: workload_options,
  ),
]

# Each test-NAME.py drives the window through driver.py.
foreach name : [
  'access',
  'annotation',
  'desktop',
  'events',
  'files',
  'live',
  'permissions',
  'switches',
  'views',
  'waiting',
  'wayland',
]
  test('window/' + name, files(f'test-@name@.py'),
    protocol: 'tap',
    # GTK and fontconfig keep their memory to the end, and allocate too often to be unwound.
    env: test_env + {'ASAN_OPTIONS': 'detect_leaks=0'},
    depends: window_programs,
    suite: 'window',
    timeout: 900,
  )
endforeach
