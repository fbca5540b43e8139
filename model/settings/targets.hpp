#pragma once

#include <string>
#include <string_view>

#include "model/settings/settings.hpp"

namespace cotenant::inline model::codec {

/// One piece of `slo`. A percentile is checked here, and a figure's name by the analysis.
struct target {
  static figure_target parse(std::string_view text);
  static std::string text(const figure_target& value) { return value.figure + '=' + value.limit; }
  static std::string allowed() {
    return "FIGURE=LIMIT, such as qps=500; or latency, first-token or token-gap with a percentile, "
           "such as latency:p95=200ms";
  }
};

}  // namespace cotenant::inline model::codec
