#include "analysis/search/bisection.hpp"

#include <algorithm>
#include <cmath>

namespace cotenant::analysis {

bracket bisect(bracket range, const std::function<std::optional<bool>(double)>& passes,
               const bisection_rules& rules) {
  const bracket whole = range;
  std::optional<double> guess = rules.guess;
  double stride = std::copysign(1, range.passing - range.failing);
  while (rules.is_narrow ? !rules.is_narrow(range) : std::abs(range.passing - range.failing) > 1) {
    const auto [low, high] = std::minmax({range.passing, range.failing});
    const double middle = rules.is_narrow ? (low + high) / 2 : std::floor((low + high) / 2);
    const double tried = guess ? std::clamp(*guess, low + 1, high - 1) : middle;
    const auto passed = passes(tried);
    if (!passed) {
      break;
    }
    (*passed ? range.passing : range.failing) = tried;
    const bool has_seen_both = range.passing != whole.passing && range.failing != whole.failing;
    guess = guess && !has_seen_both ? std::optional{tried + (*passed ? -stride : stride)}
                                    : std::nullopt;
    stride *= 2;
  }
  return range;
}

}  // namespace cotenant::analysis
