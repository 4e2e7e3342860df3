perfdata_sources += files('encode.c', 'tracing.c', 'writer.c')
