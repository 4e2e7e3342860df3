test_programs += {
  'annotation/source': {'sources': files('test-source.c')},
  'annotation/costs': {'sources': files('test-costs.c', 'project.c'), 'depends': [hotline_cli]},
  'annotation/truth': {'sources': files('test-truth.c', 'project.c'), 'depends': [hotline_cli]},
}
