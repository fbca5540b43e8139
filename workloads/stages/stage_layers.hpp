#pragma once

#include <algorithm>

#include "workloads/group/group_settings.hpp"

namespace cotenant::workloads::stages {

inline int layers_of(const model::settings& settings) {
  return settings.own<group_settings>().layers.value_or(settings.procs);
}

/// The layers that come before a stage. The first stages have one more where they do not divide.
inline int layers_before(const model::settings& settings, int stage) {
  const int layers = layers_of(settings);
  return (layers / settings.procs * stage) + std::min(stage, layers % settings.procs);
}

}  // namespace cotenant::workloads::stages
