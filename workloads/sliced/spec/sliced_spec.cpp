#include "workloads/sliced/spec/sliced_spec.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include "workloads/catalog.hpp"
#include "workloads/sliced/spec/auto_host_share.hpp"
#include "workloads/sliced/spec/auto_slices.hpp"

namespace cotenant::workloads {

namespace {

caution_kind why_other_streams(const sliced_settings& own) {
  if (own.submit == submit_mode::ring) {
    return caution_kind::ring_has_one_stream;
  }
  return own.order == issue_order::by_engine ? caution_kind::engines_set_streams
                                             : caution_kind::slices_limit_streams;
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

std::vector<caution> sliced_spec::cautions(const model::settings& settings,
                                           const worker_result& worker) const {
  const auto& own = settings.own<sliced_settings>();
  const double percent = own.host_share.percent.value_or(0);
  std::vector<caution> all;
  if (own.slices_itself()) {
    all.push_back({own.taper == 100 ? caution_kind::slices_chosen : caution_kind::taper_chosen,
                   {1.0 * own.slice_count(), 1.0 * own.taper}});
  }
  if (own.host_share.is_automatic) {
    all.push_back({caution_kind::host_share_chosen, {percent}});
  }
  const pipeline_settings pipeline = pipeline_of(settings);
  const double parts = static_cast<double>(pipeline.size) / static_cast<double>(pipeline.grain);
  const double computed =
      static_cast<double>(pipeline.host_elements()) / static_cast<double>(pipeline.grain);
  if (std::abs((100 * computed / parts) - percent) > 0.5) {
    all.push_back({caution_kind::host_share_rounded, {parts, percent, computed}});
  }
  if (computed > 0 && own.memory == memory_kind::pageable &&
      settings.backend != backend_kind::host) {
    all.push_back({caution_kind::pageable_holds_the_cpu});
  }
  if (own.creates_streams() && worker.streams.granted != worker.streams.asked) {
    all.push_back(
        {why_other_streams(own), {1.0 * worker.streams.asked, 1.0 * worker.streams.granted}});
  }
  if (own.creates_streams() && own.kind != stream_kind::non_blocking && !worker.streams.blocking) {
    all.push_back({caution_kind::mask_unblocks_streams});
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
