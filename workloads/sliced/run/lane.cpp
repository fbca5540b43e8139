#include "workloads/sliced/run/lane.hpp"

namespace cotenant::workloads {

lane::lane(device::context& context, const workloads::arithmetic& arithmetic,
           const pipeline_settings& settings, std::uint64_t seed,
           const submission_maker& make_submission)
    : kind_(settings.memory),
      memory_(context, settings),
      verifier_(arithmetic, memory_.on_host(), memory_.slices(), settings.refill, seed),
      query_(make_submission(memory_)) {}

void lane::copy_whole(float* to, const float* from, device::copy_direction direction) {
  device::stream& queue = query_->stream_at(0);
  queue.copy({to, from, memory_.on_host().count * sizeof(float), direction});
  queue.synchronize();
}

void lane::poison_outputs() {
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
  query_->submit();
  query_->await();
  check_everything();
  poison_outputs();
}

void lane::prepare() {
  if (kind_ != memory_kind::resident) {
    verifier_.prepare_query();
  }
}

void lane::check_everything() {
  if (kind_ == memory_kind::resident) {
    copy_whole(memory_.on_host().c, memory_.on_device().c, device::copy_direction::download);
  }
  verifier_.check_everything();
}

}  // namespace cotenant::workloads
