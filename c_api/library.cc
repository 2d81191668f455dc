// The calls that take no handle.
#include "core/platform/last_error.h"
#include "takeaway.h"

const char* tq_status_string(tq_status_t status) {
  return takeaway::DescribeStatus(static_cast<takeaway::Status>(status));
}

const char* tq_get_last_error() {
  return takeaway::GetLastErrorBuffer().data();
}

uint32_t tq_version() { return TQ_VERSION; }
