profile_dep = declare_dependency(dependencies: [perfdata_dep, symbols_dep])
