#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "device/device.hpp"

namespace cotenant::testing {

/// Sees each operation before the real stream does. It may change a copy; false drops the
/// operation.
struct saboteur {
  std::function<bool(transfer&)> on_copy = [](transfer&) { return true; };
  std::function<bool()> on_launch = [] { return true; };
  std::function<void()> on_any_call = [] {};
};

class faulty_stream final : public stream {
 public:
  faulty_stream(std::unique_ptr<stream> real, const saboteur& faults)
      : real_(std::move(real)), faults_(&faults) {}

  void copy(const transfer& what) override {
    faults_->on_any_call();
    if (transfer changed = what; faults_->on_copy(changed)) {
      real_->copy(changed);
    }
  }
  void launch(const kernel_call& kernel) override {
    faults_->on_any_call();
    if (faults_->on_launch()) {
      real_->launch(kernel);
    }
  }
  void record(event& marker) override { real_->record(marker); }
  void wait_for(const event& marker) override { real_->wait_for(marker); }
  void synchronize() override { real_->synchronize(); }
  [[nodiscard]] bool idle() const override { return real_->idle(); }
  std::unique_ptr<graph> capture(std::function<void()> issue) override {
    return real_->capture(std::move(issue));
  }
  [[nodiscard]] int priority() const override { return real_->priority(); }
  [[nodiscard]] bool blocking() const override { return real_->blocking(); }

 private:
  std::unique_ptr<stream> real_;
  const saboteur* faults_;
};

/// A deliberately wrong device, which verification must catch.
class faulty_device final : public device {
 public:
  explicit faulty_device(std::unique_ptr<device> real)
      : claimed(real->facts()), real_(std::move(real)) {}

  [[nodiscard]] const device_facts& facts() const override { return claimed; }
  buffer allocate(std::size_t bytes, memory_place place) override {
    faults.on_any_call();
    return real_->allocate(bytes, place);
  }
  std::unique_ptr<event> create_event(event_use use) override { return real_->create_event(use); }
  std::unique_ptr<stream> create_stream(stream_kind kind, int priority) override {
    return std::make_unique<faulty_stream>(real_->create_stream(kind, priority), faults);
  }

  saboteur faults;
  device_facts claimed;

 private:
  std::unique_ptr<device> real_;
};

}  // namespace cotenant::testing
