#include "model/results/score_unit.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include <boost/algorithm/string/predicate.hpp>

namespace cotenant::inline model {

namespace {

std::string singular(std::string word) {
  word.resize(word.size() - (word.size() > 2 && word.ends_with('s') ? 1 : 0));
  return word;
}

std::optional<double> seconds_in_unit(const std::string& word) {
  static const std::map<std::string, double> units{
      {"ns", 1e-9},          {"nsec", 1e-9}, {"us", 1e-6},
      {"µ", 1e-6},           {"μ", 1e-6},    {"usec", 1e-6},
      {"microsecond", 1e-6}, {"ms", 1e-3},   {"msec", 1e-3},
      {"millisecond", 1e-3}, {"s", 1},       {"sec", 1},
      {"second", 1},         {"min", 60},    {"minute", 60},
      {"h", 3600},           {"hr", 3600},   {"hour", 3600},
      {"day", 86'400}};
  const auto found = units.find(singular(word.size() > 2 ? canonical_name(word) : word));
  return found != units.end() ? std::optional{found->second} : std::nullopt;
}

/// "ms/step" is the time ms over the item step. "tok/s/GPU" is the item tok/GPU over the time s.
struct unit_parts {
  std::string above;
  std::string below;

  explicit unit_parts(const std::string& unit) {
    std::vector<std::string> words = split(unit, '/');
    const auto time = std::find_if(words.begin() + 1, words.end(), seconds_in_unit);
    if (time != words.end()) {
      below = *time;
      words.erase(time);
      above = joined(words, "/");
    } else {
      above = words.front();
      below = joined({words.begin() + 1, words.end()}, "/");
    }
  }

  // Of two times, as in ns/day, the longer is on the clock and the other is simulated.
  [[nodiscard]] bool is_time() const { return seconds_in_unit(above) > seconds_in_unit(below); }
  [[nodiscard]] bool is_rate() const { return seconds_in_unit(above) < seconds_in_unit(below); }
};

/// How many of `to` make one of `from`, where each is a time, or an item with or without a prefix.
std::optional<double> ratio_of(const std::string& from, const std::string& to) {
  const auto from_s = seconds_in_unit(from);
  const auto to_s = seconds_in_unit(to);
  if (from_s && to_s) {
    return *from_s / *to_s;
  }
  static const std::map<std::string, double> prefixes{
      {"", 1},     {"k", 1e3},     {"K", 1e3},     {"M", 1e6},     {"G", 1e9},    {"T", 1e12},
      {"P", 1e15}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}};
  // Backwards, so that GiB is Gi and B, and not G and iB.
  for (const auto& [from_prefix, from_size] : prefixes | std::views::reverse) {
    for (const auto& [to_prefix, to_size] : prefixes | std::views::reverse) {
      if (from.starts_with(from_prefix) && to.starts_with(to_prefix) &&
          singular(from.substr(from_prefix.size())) == singular(to.substr(to_prefix.size()))) {
        return from_size / to_size;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_score_unit(const std::string& word) {
  const unit_parts parts{word};
  return parts.is_time() || parts.is_rate() || word.ends_with("Hz") ||
         boost::iends_with(word, "flops") || boost::iends_with(word, "bps") ||
         word.ends_with("OPS") || boost::iends_with(word, "fps");
}

std::optional<printed_score> oriented(const printed_score& printed, score_direction better) {
  const unit_parts parts{printed.unit};
  if (better == score_direction::higher ? !parts.is_time() : !parts.is_rate()) {
    return printed;
  }
  if (parts.below.empty()) {
    return std::nullopt;
  }
  // Nobody counts steps a millisecond.
  const double seconds = seconds_in_unit(parts.above).value_or(1);
  if (parts.is_time() && seconds < 1) {
    return printed_score{1 / (printed.value * seconds), parts.below + "/s"};
  }
  return printed_score{1 / printed.value, parts.below + '/' + parts.above};
}

std::optional<double> converted(const printed_score& from, const std::string& unit) {
  const unit_parts own{from.unit};
  const unit_parts wanted{unit};
  const auto above = ratio_of(own.above, wanted.above);
  const auto below = ratio_of(own.below, wanted.below);
  return above && below ? std::optional{from.value * *above / *below} : std::nullopt;
}

}  // namespace cotenant::inline model
