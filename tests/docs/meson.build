test('docs/translation', files('test-translation'), env: test_env, suite: 'docs')
