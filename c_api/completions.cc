// The tq_completions_ calls.
#include "c_api/handles.h"

// NOLINTNEXTLINE(google-build-using-namespace): this file defines its C names.
using namespace takeaway;

tq_status_t tq_completions_create(tq_completions_t** completions,
                                  tq_error_t* error) {
  if (completions == nullptr)
    return ReturnStatus(RejectCall("completions is null"), error);
  auto created = CompletionQueue::Create();
  *completions = reinterpret_cast<tq_completions_t*>(
      created ? created->release() : nullptr);
  return ReturnStatus(created.error_or(Status::kOk), error);
}

int tq_completions_fd(const tq_completions_t* completions) {
  const CompletionQueue* self = FromHandle(completions);
  return self != nullptr ? self->descriptor() : -1;
}

size_t tq_completions_dispatch(tq_completions_t* completions, size_t max) {
  CompletionQueue* self = FromHandle(completions);
  return self != nullptr ? self->Dispatch(max) : 0;
}

tq_status_t tq_completions_destroy(tq_completions_t* completions) {
  CompletionQueue* self = FromHandle(completions);
  if (self == nullptr || !self->Close()) return TQ_INVALID;
  delete self;
  return TQ_OK;
}
