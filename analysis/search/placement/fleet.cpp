#include "analysis/search/placement/fleet.hpp"

#include <algorithm>

namespace cotenant::analysis {

mix mix::with(service_share added) const {
  mix more = *this;
  more.shares.insert(std::ranges::upper_bound(more.shares, added), added);
  return more;
}

mix mix::without(std::size_t service) const {
  mix fewer = *this;
  std::erase_if(fewer.shares, [&](const service_share& each) { return each.service == service; });
  return fewer;
}

bool mix::holds(std::size_t service) const {
  return std::ranges::find(shares, service, &service_share::service) != shares.end();
}

mix gpu_plan::mix() const { return {kind, {seats.begin(), seats.end()}}; }

bool may_join(const fleet& asked, const mix& others, service_share added) {
  const service& own = asked.services[added.service];
  return std::ranges::none_of(others.shares, [&](const service_share& each) {
    const service& other = asked.services[each.service];
    // A share plays its trace more slowly. Two at different speeds would miss each other's peaks.
    const bool are_out_of_step =
        own.has_trace && other.has_trace && own.needed_of(added.of) != other.needed_of(each.of);
    return each.service == added.service || own.alone || other.alone || are_out_of_step ||
           own.apart_from.contains(each.service) || other.apart_from.contains(added.service);
  });
}

bool is_allowed(const fleet& asked, const gpu_plan& plan) {
  const card_kind& card = asked.kinds[plan.kind];
  double bytes = 0;
  for (const seat& each : plan.seats) {
    const service& own = asked.services[each.service];
    bytes += each.procs * own.forms[plan.kind].value_or(service_form{}).bytes;
    if ((own.needs_mps && !plan.under_mps) || (each.sms > 0 && !card.can.masks)) {
      return false;
    }
  }
  return bytes <= card.bytes && (card.can.mps || !plan.under_mps);
}

}  // namespace cotenant::analysis
