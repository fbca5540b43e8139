#include "workloads/sliced/spec/sliced_spec.hpp"

#include <stdexcept>
#include <string_view>

#include <fmt/format.h>

#include "workloads/catalog.hpp"
#include "workloads/sliced/spec/auto_slices.hpp"

namespace cotenant::workloads {

namespace {

std::string_view why_other_streams(const sliced_settings& own) {
  if (own.submit == submit_mode::ring) {
    return "the ring has one resident kernel";
  }
  return own.order == issue_order::by_engine ? "by-engine uses one per engine"
                                             : "there are no more slices";
}

}  // namespace

workloads::footprint sliced_spec::footprint(const model::settings& settings) const {
  const auto& own = settings.own<sliced_settings>();
  const double per_vector = static_cast<double>(own.size) * element_bytes * own.inflight;
  // A refill copies from a master of both inputs.
  return {.host_bytes = per_vector * (own.refill ? 5 : 3),
          .device_bytes = own.memory == memory_kind::mapped ? 0 : per_vector * 3,
          .set_by = "size",
          .lowered_by = "size, procs or inflight"};
}

std::vector<std::string> sliced_spec::cautions(const model::settings& settings,
                                               const worker_result& worker) const {
  const auto& own = settings.own<sliced_settings>();
  std::vector<std::string> all;
  if (own.slices_itself()) {
    all.push_back(fmt::format("slices auto chose --slices {}{}.", own.slice_count(),
                              own.taper == 100 ? "" : fmt::format(" --taper {}", own.taper)));
  }
  if (own.creates_streams() && worker.streams.granted != worker.streams.asked) {
    all.push_back(fmt::format("Asked for {}; {} {} the work, because {}.",
                              counted(worker.streams.asked, "stream"), worker.streams.granted,
                              worker.streams.granted == 1 ? "carries" : "carry",
                              why_other_streams(own)));
  }
  if (own.creates_streams() && own.kind != stream_kind::non_blocking && !worker.streams.blocking) {
    all.emplace_back("The mask makes these streams non-blocking.");
  }
  return all;
}

bool sliced_spec::has_open_choices(const model::settings& settings) const {
  const auto& own = settings.own<sliced_settings>();
  return own.slices_itself() && !own.slices.count;
}

setting_changes sliced_spec::choose(const model::settings& settings, const device_info& device,
                                    const device_probe& ceilings) const {
  const auto chosen = best_slicing(pipeline_of(settings), device, ceilings);
  if (!chosen) {
    throw std::runtime_error(
        "slices: auto needs the device's ceilings, which could not be measured; give a number");
  }
  return {{"slices", std::to_string(chosen->count)}, {"taper", std::to_string(chosen->taper)}};
}

void sliced_spec::adopt(model::settings& settings, const setting_changes& chosen) const {
  require(settings.own<sliced_settings>().slices_itself(),
          "slices are chosen for a tenant that did not ask for that");
  for (const auto& [name, value] : chosen) {
    if (name == "slices" || name == "taper") {
      setting_named(name).set(settings, {value});
    }
  }
  auto& own = settings.own<sliced_settings>();
  own.slices.rule = slice_rule::automatic;
  require(own.slice_count() <= pipeline_of(settings).most_slices(),
          "more slices are chosen than there can be");
}

void sliced_spec::settle(tenant_settings& settings) const {
  if (slice_request& slices = settings.own<sliced_settings>().slices; slices.count) {
    slices.rule = slice_rule::count;
  }
}

}  // namespace cotenant::workloads
