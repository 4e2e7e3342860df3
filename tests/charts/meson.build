foreach name : ['activity', 'flame']
  test_programs += {f'charts/@name@': {'sources': files(f'test-@name@.c', '../query/describe.c')}}
endforeach
