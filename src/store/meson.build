store_dep = declare_dependency(dependencies: [profile_dep, capture_dep, source_dep])
