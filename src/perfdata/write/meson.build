perfdata_sources += files('encode.c')
