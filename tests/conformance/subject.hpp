#pragma once

#include "device/device.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {

/// The back end that this program was linked with, and its first device.
struct subject {
  std::unique_ptr<backend> runtime = make_backend();
  device_info info = runtime->describe().at(0);

  [[nodiscard]] std::unique_ptr<device> open(const unit_set& units = {},
                                             wait_mode wait = wait_mode::spin) const {
    return runtime->open({.units = units, .wait = wait});
  }
};

}  // namespace cotenant::testing
