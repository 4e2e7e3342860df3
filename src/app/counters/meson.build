app_sources += files('counters.c', 'table.c')
app_ui += ['counters.ui']
