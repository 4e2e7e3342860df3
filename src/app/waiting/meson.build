app_sources += files('stall-list.c', 'state-painter.c')
app_ui += ['icons/scalable/actions/view-stalls-symbolic.svg', 'stall-list.ui']
