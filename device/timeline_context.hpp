#pragma once

#include <memory>
#include <vector>

#include "device/device.hpp"
#include "ipc/control.hpp"
#include "model/results/timeline.hpp"

namespace cotenant::device {

/// A context that wraps another and records its timeline, with an event before and after each
/// operation in the window. It is used where the observer is not available.
class timeline_context final : public context {
 public:
  timeline_context(context& inner, const ipc::control& controls)
      : inner_(&inner), controls_(&controls) {}

  [[nodiscard]] const device_facts& facts() const override { return inner_->facts(); }
  buffer allocate(std::size_t bytes, memory_place place) override {
    return inner_->allocate(bytes, place);
  }
  std::unique_ptr<stream> create_stream(stream_kind kind, int priority) override;
  std::unique_ptr<event> create_event(event_use use) override { return inner_->create_event(use); }

  /// Starts recording. All streams must exist and be idle.
  void start(std::size_t most_operations);

  /// The recorded operations. All streams must be idle, and times are on the monotonic clock.
  [[nodiscard]] std::vector<activity> finish() const;

 private:
  class timed_stream;

  struct event_pair {
    std::unique_ptr<event> before;
    std::unique_ptr<event> after;
    activity what;
  };

  /// Null if this operation is not to be timed by events.
  event_pair* next_event_pair();
  void set_origin();

  context* inner_;
  const ipc::control* controls_;
  std::vector<stream*> streams_;

  std::vector<event_pair> event_pairs_;
  std::size_t event_pairs_used_ = 0;
  std::unique_ptr<event> origin_;
  ipc::instant origin_time_;
};

}  // namespace cotenant::device
