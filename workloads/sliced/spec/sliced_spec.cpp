#include "workloads/sliced/spec/sliced_spec.hpp"

#include <stdexcept>
#include <string_view>

#include <fmt/format.h>

#include "workloads/catalog.hpp"
#include "workloads/sliced/spec/auto_host_share.hpp"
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

query_profile sliced_spec::query(const model::settings& settings) const {
  const pipeline_settings own = pipeline_of(settings);
  const auto bytes = static_cast<double>(own.size * element_bytes);
  const double per_vector = bytes * own.inflight;
  query_profile profile{
      .demand = own.demand(),
      .pattern = own.pattern(),
      // A refill copies from a master of both inputs.
      .footprint = {.host_bytes = per_vector * (own.refill ? 5 : 3),
                    .device_bytes = own.memory == memory_kind::mapped ? 0 : per_vector * 3,
                    .set_by = "size",
                    .lowered_by = "size, procs or inflight"},
      .vector_bytes = bytes};
  if (own.submit != submit_mode::streams) {
    profile.obstacle_to_timeline =
        fmt::format("submit {} hides a query's operations from events, unlike submit streams",
                    name_of(own.submit));
  }
  return profile;
}

std::vector<std::string> sliced_spec::cautions(const model::settings& settings,
                                               const worker_result& worker) const {
  const auto& own = settings.own<sliced_settings>();
  std::vector<std::string> all;
  if (own.slices_itself()) {
    all.push_back(fmt::format("slices auto chose --slices {}{}.", own.slice_count(),
                              own.taper == 100 ? "" : fmt::format(" --taper {}", own.taper)));
  }
  if (own.host_share.is_automatic) {
    all.push_back(
        fmt::format("host-share auto chose --host-share {}%.", own.host_share.percent.value_or(0)));
  }
  const pipeline_settings pipeline = pipeline_of(settings);
  const double computed =
      100 * static_cast<double>(pipeline.host_elements()) / static_cast<double>(pipeline.size);
  if (std::abs(computed - own.host_share.percent.value_or(0)) > 0.5) {
    all.push_back(
        fmt::format("A query has {} that cannot be divided, so with host-share {}% the CPU "
                    "computes {} of them.",
                    counted(pipeline.size / pipeline.grain, "part"),
                    own.host_share.percent.value_or(0), pipeline.host_elements() / pipeline.grain));
  }
  if (pipeline.host_elements() > 0 && own.memory == memory_kind::pageable &&
      settings.backend != backend_kind::host) {
    all.emplace_back(
        "Copies of pageable memory block, so the CPU computes its share after the device's part, "
        "not beside it. Try --memory pinned.");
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

std::optional<int> sliced_spec::pilots_needed(const model::settings& settings) const {
  const auto& own = settings.own<sliced_settings>();
  if (!own.host_share.percent) {
    return 10;
  }
  return own.slices_itself() && !own.slices.count ? std::optional{0} : std::nullopt;
}

setting_changes sliced_spec::choose(const model::settings& settings,
                                    const choice_basis& basis) const {
  const pipeline_settings own = pipeline_of(settings);
  setting_changes chosen;
  if (own.slices_itself()) {
    const auto cut = best_slicing(own, basis.device, basis.ceilings());
    if (!cut) {
      throw std::runtime_error(
          "slices: auto needs the device's ceilings, which could not be measured; give a number");
    }
    chosen = {{"slices", std::to_string(cut->count)}, {"taper", std::to_string(cut->taper)}};
  }
  if (own.host_share.is_automatic) {
    const auto with_share = [&](int percent) {
      setting_changes changes = chosen;
      changes.emplace_back("host-share", fmt::format("{}%", percent));
      return changes;
    };
    chosen = with_share(best_host_share(
        own.size / own.grain, [&](int percent) { return basis.pilot(with_share(percent)); }));
  }
  return chosen;
}

void sliced_spec::adopt(model::settings& settings, const setting_changes& chosen) const {
  const sliced_settings asked = settings.own<sliced_settings>();
  for (const auto& [name, value] : chosen) {
    if (name == "slices" || name == "taper" || name == "host-share") {
      require(name == "host-share" ? asked.host_share.is_automatic : asked.slices_itself(),
              fmt::format("{} is chosen for a tenant that did not ask for that", name));
      setting_named(name).set(settings, {value});
    }
  }
  auto& own = settings.own<sliced_settings>();
  own.slices.rule = asked.slices.rule;
  own.host_share.is_automatic = asked.host_share.is_automatic;
  require(own.slice_count() <= pipeline_of(settings).most_slices(),
          "more slices are chosen than there can be");
}

void sliced_spec::settle(tenant_settings& settings) const {
  auto& own = settings.own<sliced_settings>();
  if (own.slices.count) {
    own.slices.rule = slice_rule::count;
  }
  own.host_share.is_automatic = !own.host_share.percent;
}

}  // namespace cotenant::workloads
