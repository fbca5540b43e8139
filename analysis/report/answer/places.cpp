#include "analysis/report/answer/places.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

constexpr std::size_t most_values_named = 4;
constexpr std::size_t most_points_named = 3;

std::string values_text(const dimension& of, std::vector<std::string> values) {
  if (of.name == case_dimension) {
    for (std::string& each : values) {
      each = fmt::format("“{}”", each);
    }
  }
  return of.has_names() ? and_list(values) : of.name + ' ' + and_list(values);
}

/// A case's name goes first, where it reads as the subject.
void add_part(std::vector<std::string>& parts, const dimension& of, std::string text) {
  parts.insert(of.name == case_dimension ? parts.begin() : parts.end(), std::move(text));
}

std::string first_with_rest(const std::vector<std::string>& parts) {
  return parts.size() < 2 ? joined(parts, "")
                          : parts.front() + " with " + and_list({parts.begin() + 1, parts.end()});
}

}  // namespace

std::string value_text(const dimension& of, std::size_t point) {
  return values_text(of, {of.values[point]});
}

std::string point_text(const analysis::design& design, std::size_t point,
                       const std::function<bool(const dimension&)>& is_named) {
  std::vector<std::string> parts;
  for (const dimension& each : design.varying) {
    if ((!is_named || is_named(each)) && each.values[point] != not_applicable) {
      add_part(parts, each, value_text(each, point));
    }
  }
  return first_with_rest(parts);
}

std::string at_place(const std::string& where, const std::string& sentence) {
  return where.empty() ? sentence : fmt::format("For {}: {}", where, sentence);
}

place_names::place_names(const analysis::design& design, std::vector<std::size_t> whole)
    : design_(&design), whole_(std::move(whole)) {
  for (const dimension& each : design.varying) {
    auto& points = by_value_.emplace_back();
    for (const std::size_t index : whole_) {
      points[each.values[index]].push_back(index);
    }
  }
}

std::string place_names::by_values(const std::vector<std::size_t>& points) const {
  std::vector<std::string> parts;
  std::map<const dimension*, std::set<std::string>> wanted;
  std::vector<const std::vector<std::size_t>*> narrowest{&whole_};
  std::size_t fewest = whole_.size();
  for (auto index = by_value_.begin(); const dimension& each : design_->varying) {
    const auto& points_by_value = *index++;
    const auto values = each.distinct(points);
    if (values.size() == points_by_value.size()) {
      continue;
    }
    if (values.size() > most_values_named) {
      return "";
    }
    add_part(parts, each, values_text(each, values));
    wanted[&each] = {values.begin(), values.end()};
    std::vector<const std::vector<std::size_t>*> lists;
    std::size_t count = 0;
    for (const std::string& value : values) {
      count += lists.emplace_back(&points_by_value.at(value))->size();
    }
    if (count < fewest) {
      fewest = count;
      narrowest = lists;
    }
  }
  std::ptrdiff_t matching = 0;
  for (const auto* list : narrowest) {
    matching += std::ranges::count_if(*list, [&](std::size_t point) {
      return std::ranges::all_of(wanted, [&](const auto& entry) {
        return entry.second.contains(entry.first->values[point]);
      });
    });
  }
  return matching == std::ssize(points) ? first_with_rest(parts) : "";
}

std::string place_names::by_exception(const std::vector<std::size_t>& points) const {
  if (2 * points.size() <= whole_.size()) {
    return "";
  }
  const std::set<std::size_t> named{points.begin(), points.end()};
  const std::string text =
      by_values(filtered(whole_, [&](std::size_t each) { return !named.contains(each); }));
  return text.empty() ? "" : "every point but " + text;
}

bool place_names::has_name_for(const std::vector<std::size_t>& points) const {
  return points.size() == whole_.size() || !by_values(points).empty() ||
         !by_exception(points).empty();
}

std::string place_names::of(const std::vector<std::size_t>& points) const {
  if (points.size() == whole_.size()) {
    return "";
  }
  if (std::string text = by_values(points); !text.empty()) {
    return text;
  }
  if (std::string text = by_exception(points); !text.empty()) {
    return text;
  }
  if (points.size() > most_points_named) {
    return fmt::format("{} of the {} points, such as {}", points.size(), whole_.size(),
                       point_text(*design_, points.front()));
  }
  return joined(mapped(points, [&](std::size_t index) { return point_text(*design_, index); }),
                ", and for ");
}

}  // namespace cotenant::analysis
