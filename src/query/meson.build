query_dep = declare_dependency(dependencies: [profile_dep, source_dep])
