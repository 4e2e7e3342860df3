/* What each user may hold at once, over all of their connections. */
#pragma once

#include "capture/kernel/event-set.h"

#define HL_QUOTA_CAPTURES 16
#define HL_QUOTA_EVENTS 1024
#define HL_QUOTA_DESCRIPTORS 65536
#define HL_QUOTA_RING_BYTES (256 << 20)

typedef struct HlQuota HlQuota;
typedef struct HlCharge HlCharge;

HlQuota *hl_quota_new (void);
void hl_quota_free (HlQuota *quota);

/* Sets the limits in @request to what @uid has left. Fails if that is no further capture. */
gboolean hl_quota_limit (HlQuota *quota, guint32 uid, HlOpenRequest *request, GError **error);

HlCharge *hl_quota_charge (HlQuota *quota, guint32 uid, const HlEventSet *set, GError **error);
/* Once the set is freed. Its rings stay charged for as long as anyone keeps them. */
void hl_quota_release (HlCharge *charge);

gboolean hl_quota_is_unused (HlQuota *quota);
