test_programs += {
  'events/grammar': {'sources': files('test-grammar.c', 'machine.c')},
  'events/filters': {'sources': files('test-filters.c', 'machine.c')},
}
