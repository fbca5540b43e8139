#pragma once

#include <string>
#include <string_view>

#include "analysis/figures/figure_spec.hpp"
#include "model/support/error.hpp"

namespace cotenant::launcher {

/// A figure's name as comparisons store it. Throws input_error if there is no such figure.
inline std::string parse_metric(std::string_view text) {
  try {
    return std::string{analysis::figure_named(text).name()};
  } catch (const input_error& cause) {
    throw input_error(std::string{"metric: "} + cause.what());
  }
}

}  // namespace cotenant::launcher
