#pragma once

#include <optional>

namespace cotenant::device::vendor {

/// The equal groups that a device's SMs split into. Unit i of a mask lies in group i / size.
struct unit_groups {
  int size = 0;
  int count = 0;
};

/// Null where the toolkit, the driver or the device has no green contexts.
std::optional<unit_groups> unit_groups_of(int index);

}  // namespace cotenant::device::vendor
