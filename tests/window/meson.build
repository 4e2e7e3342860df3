window_workload = executable('workload', 'workload.c',
  override_options: ['optimization=2', 'debug=true', 'b_sanitize=none'],
)
