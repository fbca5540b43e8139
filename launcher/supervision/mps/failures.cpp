#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "launcher/supervision/mps/private_daemon.hpp"
#include "model/scenario/mps_limits.hpp"

namespace cotenant::launcher {

namespace {

constexpr const char* memory_limit_variable = "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT";
constexpr std::size_t quoted_lines = 3;

std::optional<std::string> likely_cause(const model::scenario& scenario,
                                        const environment& inherited, bool out_of_memory) {
  int clients = 0;
  int queues = 0;
  for (const tenant& each : scenario.tenants) {
    environment variables = variables_of(each.settings.env);
    variables.insert(inherited.begin(), inherited.end());
    if (out_of_memory && variables.contains(memory_limit_variable)) {
      return fmt::format("{} limits each client to {}", memory_limit_variable,
                         in_quotes(variables[memory_limit_variable]));
    }
    // Each device has its own queues. The first device is the fullest, so its workers are counted.
    const auto devices = static_cast<int>(each.settings.devices.size());
    const int own = each.settings.backend == backend_kind::host
                        ? 0
                        : (each.settings.procs + devices - 1) / devices;
    clients += own;
    queues += own * mps_queues_of(each.settings, inherited);
  }
  // Planning has counted one client for each worker, but a program may start more.
  if (2 * queues > most_mps_queues) {
    return fmt::format(
        "the server may have run out of hardware queues: {} take {} of about {}; lower hw-queues",
        counted(clients, "client"), queues, most_mps_queues);
  }
  return std::nullopt;
}

}  // namespace

std::string explain_mps_failure(const model::scenario& scenario, const environment& inherited,
                                const std::string& failure, const std::string& server_log) {
  const auto mentions = [&](std::string_view words) { return boost::icontains(failure, words); };
  const bool out_of_memory = mentions("out of memory") || mentions("OUT_OF_MEMORY");
  if (!out_of_memory && !mentions("unavailable") && !mentions("MPS") &&
      !mentions("while starting") && !mentions("mask")) {
    return "";
  }
  std::string text;
  if (const auto cause = likely_cause(scenario, inherited, out_of_memory)) {
    text = fmt::format(". Under MPS, {}", *cause);
  }
  std::vector<std::string> lines = split(trimmed(server_log), '\n');
  // Each client that comes or goes adds lines, which would push the refusal out of sight.
  const auto complains = [](const std::string& line) {
    return std::ranges::any_of(names("fail", "error", "unable", "cannot", "maximum", "exceed"),
                               [&](std::string_view word) { return boost::icontains(line, word); });
  };
  const bool has_complaint = std::ranges::any_of(lines, complains);
  while (has_complaint && !complains(lines.back())) {
    lines.pop_back();
  }
  lines.erase(lines.begin(),
              lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), quoted_lines)));
  return trimmed(server_log).empty()
             ? text
             : fmt::format("{}. The MPS server's log{}: {}", text,
                           has_complaint ? " says" : " ends", printable(joined(lines, " / ")));
}

}  // namespace cotenant::launcher
