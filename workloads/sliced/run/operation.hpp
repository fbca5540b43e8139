#pragma once

#include <variant>

#include "device/device.hpp"

namespace cotenant {

/// One call on one stream, with all its arguments worked out before the clock starts.
struct operation {
  struct record {
    event* marker;
  };
  struct wait {
    const event* marker;
  };

  stream* on = nullptr;
  std::variant<transfer, kernel_call, record, wait> what;

  void issue() const {
    if (const auto* copied = std::get_if<transfer>(&what)) {
      on->copy(*copied);
    } else if (const auto* kernel = std::get_if<kernel_call>(&what)) {
      on->launch(*kernel);
    } else if (const auto* recorded = std::get_if<record>(&what)) {
      on->record(*recorded->marker);
    } else {
      on->wait_for(*std::get<wait>(what).marker);
    }
  }
};

}  // namespace cotenant
