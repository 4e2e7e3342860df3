foreach name : ['properties', 'tables', 'weights']
  test_programs += {f'query/@name@': {'sources': files(f'test-@name@.c', 'describe.c')}}
endforeach
