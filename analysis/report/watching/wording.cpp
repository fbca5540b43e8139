#include <ctime>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "analysis/report/watching/watching.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {
namespace {

std::string_view means_of(delay_kind kind) {
  switch (kind) {
    case delay_kind::switching:
      return "switches between the two";
    case delay_kind::copy:
      return "the copy engine";
    case delay_kind::units:
      return "the SMs that it holds";
    case delay_kind::kernel_overlap:
      return "kernels that run slower beside it";
    case delay_kind::copy_overlap:
      return "the link that both copy over";
    default:
      return "its time slices";
  }
}

}  // namespace

std::string utc_text(double unix_s) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(static_cast<std::time_t>(unix_s)));
}

std::string cause_text(const waiting_cause& cause) {
  return fmt::format("{}, through {}", cause.neighbour, means_of(cause.through));
}

std::string drift_text(const drift& found) {
  const std::string who = fmt::format("{} on {}", found.process, found.device);
  switch (found.kind) {
    case drift_kind::missing:
      return found.process + " is not on its GPU";
    case drift_kind::stranger:
      return who + " is not in the plan for that GPU";
    case drift_kind::outside_mps:
      return who + " runs outside MPS";
    case drift_kind::inside_mps:
      return who + " runs under MPS, and was planned without it";
    case drift_kind::outside_mask:
      return fmt::format("{} is not confined to its mask of {:g}", who, found.planned.value_or(0));
    case drift_kind::other_units:
      return fmt::format("{} has {:g} of the units, and {:g} were planned", who,
                         found.seen.value_or(0), found.planned.value_or(0));
    case drift_kind::more_load:
      return fmt::format("{} runs the kernels of about {} queries a second, and {} were planned",
                         who, rounded_text(found.seen, 2), rounded_text(found.planned, 2));
    case drift_kind::more_waiting:
      return fmt::format("{} waits for others {} of the time, and {} was planned", who,
                         percent_text(found.seen), percent_text(found.planned));
    case drift_kind::busier_device:
      return fmt::format("The SMs of {} are active {} of the time, and {} was planned",
                         found.device, percent_text(found.seen), percent_text(found.planned));
  }
  return "";
}

}  // namespace cotenant::analysis
