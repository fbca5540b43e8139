#include "workloads/sliced/run/lane.hpp"

#include <vector>

namespace cotenant::workloads {

namespace {

std::vector<slice> all_parts_of(const query_memory& memory) {
  std::vector<slice> parts = memory.slices();
  if (memory.host_part().count > 0) {
    parts.push_back(memory.host_part());
  }
  return parts;
}

}  // namespace

lane::lane(device::context& context, const workloads::arithmetic& arithmetic,
           const pipeline_settings& settings, std::uint64_t seed,
           const submission_maker& make_submission)
    : arithmetic_(&arithmetic),
      kind_(settings.memory),
      memory_(context, settings),
      verifier_(arithmetic, memory_.on_host(), all_parts_of(memory_), settings.refill, seed),
      query_(make_submission(memory_)) {}

void lane::copy_whole(float* to, const float* from, device::copy_direction direction) {
  device::stream& queue = query_->stream_at(0);
  queue.copy({to, from, memory_.on_host().count * sizeof(float), direction});
  queue.synchronize();
}

void lane::poison_outputs() {
  has_result_ = false;
  verifier_.poison_output();
  if (kind_ != memory_kind::mapped) {
    copy_whole(memory_.on_device().c, memory_.on_host().c, device::copy_direction::upload);
  }
}

void lane::verify() {
  if (kind_ == memory_kind::resident) {
    copy_whole(memory_.on_device().a, memory_.on_host().a, device::copy_direction::upload);
    copy_whole(memory_.on_device().b, memory_.on_host().b, device::copy_direction::upload);
  }
  poison_outputs();
  submit();
  query_->await();
  check_everything();
  poison_outputs();
}

void lane::prepare() {
  if (kind_ != memory_kind::resident) {
    verifier_.prepare_query();
  }
}

void lane::submit() {
  has_result_ = true;
  query_->submit();
  if (const slice part = memory_.host_part(); part.count > 0) {
    arithmetic_->compute_on_host(memory_.on_host().part(part.first, part.count));
  }
}

void lane::check_everything() {
  if (!has_result_) {
    return;
  }
  if (kind_ == memory_kind::resident) {
    copy_whole(memory_.on_host().c, memory_.on_device().c, device::copy_direction::download);
  }
  verifier_.check_everything();
}

}  // namespace cotenant::workloads
