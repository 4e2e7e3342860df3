query_sources += files('activity.c', 'flame-colors.c', 'flame.c')
