query_sources += files('export.c', 'folded.c', 'pprof.c', 'protobuf.c', 'svg.c')
