query_sources += files('loops.c', 'stalls.c', 'states.c')
