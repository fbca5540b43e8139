#include "launcher/planning/expansion.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "model/error.hpp"
#include "model/text.hpp"

namespace cotenant {
namespace {

/// Points are numbered like the digits of a counter: the first axis is slowest, the case fastest.
class grid {
 public:
  explicit grid(const study& plan) : cases_(std::max<std::size_t>(plan.cases.size(), 1)) {
    auto count = static_cast<double>(cases_);
    for (const setting_choice& each : plan.choices) {
      count *= static_cast<double>(each.values.size());
    }
    if (count > max_points) {
      throw input_error(fmt::format("the axes and cases make {:.0f} points; allowed: up to {}",
                                    count, max_points));
    }
    size_ = static_cast<std::size_t>(count);
    std::size_t stride = size_;
    for (const setting_choice& each : plan.choices) {
      strides_[each.spec] = stride /= each.values.size();
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t case_at(std::size_t point) const { return point % cases_; }
  [[nodiscard]] std::size_t value_at(std::size_t point, const setting_choice& axis) const {
    return point / strides_.at(axis.spec) % axis.values.size();
  }
  [[nodiscard]] std::size_t first_along(std::size_t point, const setting_choice& axis) const {
    return point - (value_at(point, axis) * strides_.at(axis.spec));
  }

 private:
  std::size_t cases_;
  std::size_t size_ = 0;
  std::map<const setting_spec*, std::size_t> strides_;
};

/// Whether each setting that the user gave acts at any point.
using usage = std::map<const setting_spec*, bool>;

settings settings_at(const study& plan, const grid& points, std::size_t index, usage& acts) {
  settings values = default_settings();
  std::set<const setting_spec*> given;
  const auto apply = [&](const setting_choice& choice, std::size_t value) {
    choice.spec->set(values, choice.values[value]);
    given.insert(choice.spec);
  };
  for (const setting_choice& each : plan.choices) {
    apply(each, points.value_at(index, each));
  }
  if (!plan.cases.empty()) {
    for (const setting_choice& each : plan.cases[points.case_at(index)].fixed) {
      apply(each, 0);
    }
  }
  if (given.contains(&setting_named("priorities")) &&
      !given.contains(&setting_named("stream-kind"))) {
    values.kind = stream_kind::priority;
  }
  for (const setting_spec* spec : given) {
    acts[spec] |= spec->applies(values);
    if (!spec->applies(values)) {
      spec->set(values, {std::string{spec->default_text}});
    }
  }
  return values;
}

/// Arms that differ in streams keep the same slices, or they would differ in two things.
void settle_slices(const study& plan, std::vector<point>& points) {
  const bool by_streams = plan.by != nullptr && plan.by->name == "streams";
  int most_streams = 0;
  for (const point& each : points) {
    most_streams = std::max(most_streams, each.whole.common().streams);
  }
  for (point& each : points) {
    for (tenant& one : each.whole.tenants) {
      one.values.slices =
          one.values.slices.value_or(by_streams ? most_streams : one.values.streams);
    }
  }
}

std::vector<comparison_request> comparisons_of(const study& plan, const grid& points) {
  std::vector<comparison_request> requests;
  const auto add = [&](std::size_t baseline, std::size_t candidate) {
    requests.push_back({.baseline = baseline,
                        .candidate = candidate,
                        .by = plan.by != nullptr ? std::string{plan.by->name} : "case",
                        .metric = plan.metric.value_or(metric_kind::qps),
                        .margin = plan.margin});
  };
  const setting_choice* const axis =
      plan.by != nullptr ? plan.choices.find(plan.by->name) : nullptr;
  for (std::size_t index = 0; index < points.size(); ++index) {
    if (axis != nullptr) {
      if (points.value_at(index, *axis) != 0) {
        add(points.first_along(index, *axis), index);
      }
    } else if (plan.compare_cases && !plan.cases.empty() &&
               !plan.cases[points.case_at(index)].baseline) {
      for (std::size_t other = 0; other < plan.cases.size(); ++other) {
        if (plan.cases[other].baseline) {
          add(index - points.case_at(index) + other, index);
        }
      }
    }
  }
  return requests;
}

}  // namespace

results expand(const study& plan) {
  const grid points{plan};
  results planned{.runs = {{.title = plan.title, .description = plan.description}},
                  .comparisons = comparisons_of(plan, points)};
  if (plan.by != nullptr && planned.comparisons.empty()) {
    throw input_error(
        fmt::format("by: {} has only one value, so there is nothing to compare", plan.by->name));
  }
  for (const setting_choice& each : plan.choices) {
    if (each.values.size() > 1) {
      planned.runs.front().axes.emplace_back(each.spec->name);
    }
  }
  usage acts;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const settings values = settings_at(plan, points, index, acts);
    planned.points.push_back(
        {.case_name = plan.cases.empty() ? "" : plan.cases[points.case_at(index)].name,
         .whole = single_tenant(values),
         .repeats = values.repeats});
  }
  for (const auto& [spec, acted] : acts) {
    if (!acted) {
      throw input_error(fmt::format("{}: it has no effect with the other settings; allowed with {}",
                                    spec->name, spec->needs));
    }
  }
  settle_slices(plan, planned.points);
  return planned;
}

}  // namespace cotenant
