test_programs += {'annotation/source': {'sources': files('test-source.c')}}
foreach name : ['costs', 'debuginfod', 'truth']
  test_programs += {
    f'annotation/@name@': {
      'sources': files(f'test-@name@.c', 'project.c'),
      'depends': [hotline_cli],
    },
  }
endforeach
