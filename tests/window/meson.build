window_workload = executable('workload', 'workload.c',
  override_options: ['optimization=2', 'debug=true', 'b_sanitize=none'],
)

# Every test-*.py here drives the window through driver.py.
foreach name : [
  'desktop',
  'files',
  'live',
]
  test('window/' + name, files(f'test-@name@.py'),
    protocol: 'tap',
    env: test_env,
    depends: [hotline, window_workload],
    suite: 'window',
    timeout: 900,
  )
endforeach
