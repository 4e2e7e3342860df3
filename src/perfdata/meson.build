perfdata_dep = declare_dependency(dependencies: [events_dep])
