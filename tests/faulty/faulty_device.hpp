#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>

#include "device/device.hpp"

namespace cotenant::testing {

/// Sees each operation before the real stream does. It may change a copy; false drops the
/// operation.
struct fault_hooks {
  std::function<bool(device::transfer&)> on_copy = [](device::transfer&) { return true; };
  std::function<bool()> on_launch = [] { return true; };
  std::function<void()> on_any_call = [] {};
};

class faulty_stream final : public device::stream {
 public:
  faulty_stream(std::unique_ptr<device::stream> real, const fault_hooks& faults)
      : real_(std::move(real)), faults_(&faults) {}

  void copy(const device::transfer& what) override {
    faults_->on_any_call();
    if (device::transfer changed = what; faults_->on_copy(changed)) {
      real_->copy(changed);
    }
  }
  void launch(const device::kernel_call& kernel) override {
    faults_->on_any_call();
    if (faults_->on_launch()) {
      real_->launch(kernel);
    }
  }
  void record(device::event& marker) override { real_->record(marker); }
  void wait_for(const device::event& marker) override { real_->wait_for(marker); }
  void write_value(std::uint64_t* address, std::uint64_t value) override {
    real_->write_value(address, value);
  }
  void wait_for_value(std::uint64_t* address, std::uint64_t least) override {
    real_->wait_for_value(address, least);
  }
  void synchronize() override { real_->synchronize(); }
  [[nodiscard]] bool idle() const override { return real_->idle(); }
  std::unique_ptr<device::graph> capture(std::function<void()> issue) override {
    return real_->capture(std::move(issue));
  }
  [[nodiscard]] int priority() const override { return real_->priority(); }
  [[nodiscard]] bool blocking() const override { return real_->blocking(); }

 private:
  std::unique_ptr<device::stream> real_;
  const fault_hooks* faults_;
};

/// A deliberately wrong device, which verification must catch.
class faulty_device final : public device::context {
 public:
  explicit faulty_device(std::unique_ptr<device::context> real)
      : claimed(real->facts()), real_(std::move(real)) {}

  [[nodiscard]] const device::device_facts& facts() const override { return claimed; }
  device::buffer allocate(std::size_t bytes, device::memory_place place) override {
    faults.on_any_call();
    return real_->allocate(bytes, place);
  }
  std::unique_ptr<device::event> create_event(device::event_use use) override {
    return real_->create_event(use);
  }
  std::unique_ptr<device::stream> create_stream(stream_kind kind, int priority) override {
    return std::make_unique<faulty_stream>(real_->create_stream(kind, priority), faults);
  }

  fault_hooks faults;
  device::device_facts claimed;

 private:
  std::unique_ptr<device::context> real_;
};

}  // namespace cotenant::testing
