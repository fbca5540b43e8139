#pragma once

namespace cotenant::workloads::toy {

struct toy_settings {
  int words{};
};

}  // namespace cotenant::workloads::toy
