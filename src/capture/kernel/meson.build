# All that the helper shares with the programs: it reads no recording and no binary.
capture_kernel_dep = declare_dependency(
  dependencies: [events_dep],
  link_with: static_library('capture-kernel',
    '../error.c',
    '../spec.c',
    'attach.c',
    'event-set.c',
    'owner.c',
    'plan.c',
    'pulse.c',
    'ring.c',
    'site.c',
    'system.c',
    'target.c',
    'tasks.c',
    dependencies: [events_dep],
  ),
)
