window_workload = executable('workload', 'workload.c',
  override_options: ['optimization=2', 'debug=true', 'b_sanitize=none'],
)
window_scenes = executable('scenes', 'scenes.c',
  dependencies: dependency('threads'),
  override_options: ['optimization=2', 'debug=true', 'b_sanitize=none'],
)
