#pragma once

#include <cstdint>

#include "model/scenario/scenario.hpp"
#include "model/support/names.hpp"

namespace cotenant::inline model {

/// What a deployment can be written for. `kubernetes` has NVIDIA's device plugin.
enum class export_target : std::uint8_t { shell, systemd, compose, slurm, kubernetes, hami };
constexpr auto names_of(export_target) {
  return names("shell", "systemd", "compose", "slurm", "kubernetes", "hami");
}

/// The ways of sharing that a target can express, beside time slices.
struct sharing_abilities {
  bool mps = true;    ///< With its shares, priorities and memory limits.
  bool masks = true;  ///< They need the observer, which a pod cannot take from its node.
};

constexpr sharing_abilities abilities_of(export_target target) {
  return {.mps = target != export_target::hami,
          .masks = target != export_target::hami && target != export_target::kubernetes};
}

/// What the target cannot express of a scenario: "MPS" or "a mask". Null if it can express all.
std::optional<std::string> inexpressible_in(export_target target, const model::scenario& scenario);

}  // namespace cotenant::inline model
