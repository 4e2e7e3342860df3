#include "perfdata/record-filter.h"

gboolean
hl_filter_matches_record (const HlFilter *filter, const HlRecord *record)
{
  const HlSampleRecord *sample = &record->sample;
  HlFilterSample terms = {
    .ip = sample->ip,
    .id = sample->id,
    .pid = (guint32) record->pid,
    .tid = (guint32) record->tid,
    .cpu = (guint32) record->cpu,
    .time = record->time_ns,
    .addr = sample->addr,
    .period = sample->period,
    .phys_addr = sample->phys_addr,
    .weight = sample->weight,
    .transaction = sample->transaction,
    .code_page_size = sample->code_page_size,
    .data_page_size = sample->data_page_size,
    .data_src = sample->data_src,
    .cgroup = sample->cgroup,
  };

  return hl_filter_matches (filter, &terms);
}
