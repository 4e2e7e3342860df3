test('docs/translation', files('test-translation'), env: test_env, suite: 'docs')
test('docs/man-page', files('test-man-page'), args: hotline_cli, env: test_env, suite: 'docs')
