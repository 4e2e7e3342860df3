/* perf records, decoded into host byte order. Their pointers last until the reader's next call. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

/* How the user part of a stack ended. */
typedef enum
{
  HL_STACK_UNCHECKED,      /* no call graph was recorded, or nobody has judged this one yet */
  HL_STACK_COMPLETE,       /* it reached the start of its thread */
  HL_STACK_COPY_TOO_SHORT, /* the copied stack memory ran out */
  HL_STACK_NO_UNWIND_INFO, /* neither CFI nor a valid frame pointer */
  HL_STACK_NO_BINARY,      /* the binary is missing, or not the one that ran */
  HL_STACK_TOO_DEEP,
  HL_N_STACK_ENDS
} HlStackEnd;

typedef struct
{
  guint64 ip;
  guint64 period;

  /* Innermost first, with PERF_CONTEXT_ markers. Deferred chains and LBR call stacks are already
   * joined in. */
  const guint64 *callchain;
  guint32 callchain_length;
  gboolean returns_adjusted; /* return addresses already point into their call (simpleperf) */
  HlStackEnd stack_end;      /* known only in files that Hotline saved */

  guint64 regs_abi;
  const guint64 *regs; /* one for each bit of the event's sample_regs_user; NULL without */
  const guint8 *stack; /* memory from the user stack pointer upwards */
  guint64 stack_size;  /* the valid part */

  const guint8 *raw;
  guint32 raw_size;

  /* What only filters and saving look at. */
  const struct perf_branch_entry *branches; /* none of a call stack */
  guint32 n_branches;
  guint64 id, addr, weight, data_src, transaction, phys_addr, cgroup;
  guint64 data_page_size, code_page_size;
} HlSampleRecord;

#define HL_BUILD_ID_MAX 20

/* MMAP and MMAP2 alike. */
typedef struct
{
  gint32 pid, tid;
  guint64 start, length, file_offset;
  const char *path;
  gboolean executable;
  guint32 prot, flags;
  guint32 device_major, device_minor;
  guint64 inode, inode_generation;
  guint8 build_id[HL_BUILD_ID_MAX]; /* from the record, else from the file's build-id table */
  guint8 build_id_size;
} HlMapRecord;

typedef struct
{
  gint32 pid, tid;
  const char *name;
  gboolean exec;
} HlCommRecord;

/* FORK and EXIT. */
typedef struct
{
  gint32 pid, parent_pid, tid, parent_tid;
  gboolean synthesized;
} HlTaskRecord;

typedef struct
{
  guint64 start;
  guint32 length;
  guint16 kind;
  gboolean unregister;
  const char *name;
} HlKsymbolRecord;

typedef struct
{
  guint32 type; /* PERF_RECORD_*; MMAP2 arrives as PERF_RECORD_MMAP */
  guint16 misc;
  guint32 event;   /* index among the header's events */
  guint64 time_ns; /* 0 where unknown */
  gint32 pid, tid; /* of the running task; -1 where unknown */
  gint32 cpu;      /* -1 where unknown */

  union
  {
    HlSampleRecord sample;
    HlMapRecord map;
    HlCommRecord comm;
    HlTaskRecord task;
    HlKsymbolRecord ksymbol;
  };
} HlRecord;
