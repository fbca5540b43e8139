#include "analysis/search/placement/fleet.hpp"

#include <algorithm>

namespace cotenant::analysis {

mix mix::with(share added) const {
  mix more = *this;
  more.shares.insert(std::ranges::upper_bound(more.shares, added), added);
  return more;
}

mix mix::without(std::size_t service) const {
  mix fewer = *this;
  std::erase_if(fewer.shares, [&](const share& each) { return each.service == service; });
  return fewer;
}

bool mix::holds(std::size_t service) const {
  return std::ranges::find(shares, service, &share::service) != shares.end();
}

mix gpu_plan::mix() const { return {kind, {seats.begin(), seats.end()}}; }

bool may_join(const fleet& asked, const mix& others, std::size_t service) {
  const analysis::service& own = asked.services[service];
  return std::ranges::none_of(others.shares, [&](const share& each) {
    const analysis::service& other = asked.services[each.service];
    return each.service == service || own.alone || other.alone ||
           own.apart_from.contains(each.service) || other.apart_from.contains(service);
  });
}

}  // namespace cotenant::analysis
