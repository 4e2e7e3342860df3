test_programs += {'base/base': {'sources': files('test-base.c')}}
