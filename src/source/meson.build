source_dep = declare_dependency(dependencies: [symbols_dep])
