#pragma once

#include "device/device.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {

/// The back end that this program was linked with, and its first device.
struct backend_fixture {
  std::unique_ptr<device::backend> backend = device::make_backend();
  device_info info = backend->describe().at(0);

  [[nodiscard]] std::unique_ptr<device::context> open(const unit_set& units = {},
                                                      wait_mode wait = wait_mode::spin) const {
    return backend->open({.units = units, .wait = wait});
  }
};

}  // namespace cotenant::testing
