#include "device/timeline_context.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <stdexcept>

namespace cotenant::device {

class timeline_context::timed_stream final : public stream {
 public:
  timed_stream(timeline_context& owner, std::unique_ptr<stream> inner, int number)
      : owner_(&owner), inner_(std::move(inner)), number_(number) {}

  void copy(const transfer& what) override {
    timed(what.direction == copy_direction::download ? engine::download : engine::upload,
          [&] { inner_->copy(what); });
  }
  void launch(const kernel_call& kernel) override {
    timed(engine::kernel, [&] { inner_->launch(kernel); });
  }
  void record(event& marker) override { inner_->record(marker); }
  void wait_for(const event& marker) override { inner_->wait_for(marker); }
  void write_value(std::uint64_t* address, std::uint64_t value) override {
    inner_->write_value(address, value);
  }
  void wait_for_value(std::uint64_t* address, std::uint64_t least) override {
    inner_->wait_for_value(address, least);
  }
  void synchronize() override { inner_->synchronize(); }
  [[nodiscard]] bool idle() const override { return inner_->idle(); }
  std::unique_ptr<graph> capture(std::function<void()> /*issue*/) override {
    throw std::logic_error("the operations of a graph cannot be traced");
  }
  [[nodiscard]] int priority() const override { return inner_->priority(); }
  [[nodiscard]] bool blocking() const override { return inner_->blocking(); }

 private:
  template <class Issue>
  void timed(model::engine engine, Issue issue) {
    event_pair* const around = owner_->next_event_pair();
    if (around != nullptr) {
      inner_->record(*around->before);
    }
    issue();
    if (around != nullptr) {
      inner_->record(*around->after);
      around->what = {.stream = number_, .engine = engine};
    }
  }

  timeline_context* owner_;
  std::unique_ptr<stream> inner_;
  int number_;
};

std::unique_ptr<stream> timeline_context::create_stream(stream_kind kind, int priority) {
  auto created = inner_->create_stream(kind, priority);
  streams_.push_back(created.get());
  return std::make_unique<timed_stream>(*this, std::move(created),
                                        static_cast<int>(streams_.size()) - 1);
}

/// Ties the events' clock to the host's, using the attempt with the shortest round trip.
void timeline_context::set_origin() {
  nanoseconds shortest = nanoseconds::max();
  for (int attempt = 0; attempt < 20; ++attempt) {
    auto marker = create_event(event_use::timing);
    const ipc::instant before = ipc::now();
    streams_.front()->record(*marker);
    marker->synchronize();
    if (const nanoseconds took = ipc::now() - before; took < shortest) {
      shortest = took;
      origin_time_ = before + (took / 2);
      origin_ = std::move(marker);
    }
  }
}

void timeline_context::start(std::size_t most_operations) {
  for (std::size_t i = 0; i < most_operations; ++i) {
    event_pairs_.push_back(
        {.before = create_event(event_use::timing), .after = create_event(event_use::timing)});
  }
  set_origin();
}

timeline_context::event_pair* timeline_context::next_event_pair() {
  if (event_pairs_used_ == event_pairs_.size()) {
    return nullptr;
  }
  const auto counted = controls_->published_window();
  return counted && ipc::now() >= counted->opens ? &event_pairs_[event_pairs_used_++] : nullptr;
}

std::vector<activity> timeline_context::finish() const {
  std::vector<activity> all;
  for (const event_pair& each : std::span{event_pairs_}.first(event_pairs_used_)) {
    each.after->synchronize();
    activity& added = all.emplace_back(each.what);
    added.start_ns = (origin_time_ + each.before->since(*origin_)).time_since_epoch().count();
    added.end_ns = std::max(
        added.start_ns, (origin_time_ + each.after->since(*origin_)).time_since_epoch().count());
  }
  const ipc::window window = controls_->published_window().value_or(ipc::window{});
  std::erase_if(all, [&](const activity& each) {
    return each.end_ns < window.opens.time_since_epoch().count();
  });
  std::ranges::sort(all, {}, &activity::start_ns);

  return all;
}

}  // namespace cotenant::device
