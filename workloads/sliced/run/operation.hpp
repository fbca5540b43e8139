#pragma once

#include <variant>

#include "device/device.hpp"

namespace cotenant::workloads {

/// One call on one stream, with all its arguments worked out before the clock starts.
struct operation {
  struct record {
    device::event* marker;
  };
  struct wait {
    const device::event* marker;
  };

  device::stream* target = nullptr;
  std::variant<device::transfer, device::kernel_call, record, wait> what;

  void issue() const {
    if (const auto* copied = std::get_if<device::transfer>(&what)) {
      target->copy(*copied);
    } else if (const auto* kernel = std::get_if<device::kernel_call>(&what)) {
      target->launch(*kernel);
    } else if (const auto* recorded = std::get_if<record>(&what)) {
      target->record(*recorded->marker);
    } else {
      target->wait_for(*std::get<wait>(what).marker);
    }
  }
};

}  // namespace cotenant::workloads
