#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/conclusions.hpp"
#include "analysis/report/answer/places.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {
namespace {

// Two ratios this near each other are taken to have one cause.
constexpr double indistinct = 0.05;

using comparison_list = std::vector<const comparison*>;

/// The comparisons of two arms with each other, at every place and for every tenant.
struct arm_pair {
  std::string baseline;
  std::string candidate;
  comparison_list all;  ///< Those that were measured come first.
  bool is_same_work = true;

  /// The greatest difference that was shown. 0 if none was.
  [[nodiscard]] double effect() const {
    double greatest = 0;
    for (const comparison* each : all) {
      if (each->outcome == verdict::faster || each->outcome == verdict::slower) {
        greatest = std::max(greatest, std::abs(std::log(each->ratio.value_or(1))));
      }
    }
    return greatest;
  }
};

std::string arm_text(const analysis::design& design, std::size_t point, std::size_t other) {
  std::vector<std::string> parts;
  for (const dimension& each : design.varying) {
    if (each.values[point] != each.values[other] && each.values[point] != not_applicable) {
      parts.push_back(value_text(each, point));
    }
  }
  return and_list(parts);
}

std::vector<arm_pair> arm_pairs_of(const analysis::report& report) {
  first_seen_map<std::pair<std::string, std::string>, comparison_list> by_names;
  for (const comparison& each : report.comparisons) {
    const comparison_request& request = each.request;
    by_names[{arm_text(report.design, request.baseline, request.candidate),
              arm_text(report.design, request.candidate, request.baseline)}]
        .push_back(&each);
  }
  const auto has_result = [](const comparison* each) { return each->ratio || each->falls_behind; };
  std::vector<arm_pair> pairs;
  for (auto [names, all] : by_names.entries()) {
    std::ranges::stable_partition(all, has_result);
    if (const comparison_request& first = all.front()->request; has_result(all.front())) {
      pairs.push_back({names.first, names.second, all,
                       work_of(report.points[first.baseline].scenario()) ==
                           work_of(report.points[first.candidate].scenario())});
    }
  }
  return pairs;
}

/// "1.09 to 1.99 times", for comparisons of one metric.
std::string times_text(const comparison_list& some) {
  const auto [lowest, highest] = std::ranges::minmax(some, {}, &comparison::ratio);
  const auto text = [&](const comparison* each) {
    return some.size() == 1 ? bare_ratio_text(each->ratio.value_or(0), each->ratio_ci95)
                            : rounded_text(each->ratio);
  };
  return (text(lowest) == text(highest) ? text(lowest) : text(lowest) + " to " + text(highest)) +
         " times";
}

std::string share_of_places(const analysis::report& report, const arm_pair& pair,
                            const comparison_list& some) {
  const auto places = std::ranges::count(pair.all, some.front()->tenant, &comparison::tenant);
  if (places == std::ssize(some)) {
    return "";
  }
  const std::string where = arms_of(report, *some.front()).place;
  return some.size() == 1 && !where.empty()
             ? " for " + where
             : fmt::format(" at {} of {} points", some.size(), places);
}

/// What the candidate gives, against the baseline, where the verdicts are (or are not) decided.
std::vector<std::string> ratio_clauses(const analysis::report& report, const arm_pair& pair,
                                       bool decided) {
  std::map<std::tuple<std::size_t, verdict, const figure_spec*>, comparison_list> by_outcome;
  for (const comparison* each : pair.all) {
    if (each->ratio && each->outcome != verdict::same &&
        (each->outcome != verdict::inconclusive) == decided) {
      by_outcome[{each->tenant, each->outcome, each->metric}].push_back(each);
    }
  }
  std::vector<std::string> clauses;
  for (const auto& [key, some] : by_outcome) {
    const auto [tenant, outcome, metric] = key;
    const auto& tenants = report.points[some.front()->request.candidate].scenario().tenants;
    clauses.push_back(
        fmt::format("{}{} the {}{}", tenants.size() > 1 ? tenants[tenant].name + ' ' : "",
                    times_text(some), metric->in_words(), share_of_places(report, pair, some)));
  }
  return clauses;
}

/// What the candidate does against the baseline, as the rest of a sentence.
std::string pair_claim(const analysis::report& report, const arm_pair& pair) {
  const comparison& first = *pair.all.front();
  const bool has_tenants = report.points[first.request.candidate].scenario().tenants.size() > 1;
  const auto count = [&](verdict outcome) {
    return std::ranges::count_if(
        pair.all, [&](const comparison* each) { return each->ratio && each->outcome == outcome; });
  };
  const auto share = [&](std::ptrdiff_t some) {
    return some == std::ssize(pair.all)
               ? ""
               : fmt::format(" in {} of {} comparisons", some, pair.all.size());
  };
  const auto behind = std::ranges::count_if(pair.all, &comparison::falls_behind);
  const bool is_overloaded = std::ranges::all_of(
      pair.all, [](const comparison* each) { return each->is_overloaded || !each->falls_behind; });
  const char* const shortfall =
      is_overloaded ? "does not keep up with the rate" : "does not serve all of its queries";
  std::string falling = behind > 0 ? shortfall + share(behind) : "";
  if (const auto clauses = ratio_clauses(report, pair, true); !clauses.empty()) {
    const auto undecided = count(verdict::same) + count(verdict::inconclusive);
    const bool rest_is_undecided = !has_tenants && behind == 0 && undecided > 0 &&
                                   std::ranges::all_of(pair.all, [](const comparison* each) {
                                     return each->ratio.has_value();
                                   });
    return fmt::format("{} {}{}{}", has_tenants ? "gives" : "has", and_list(clauses),
                       behind > 0 ? ", and " + falling : "",
                       rest_is_undecided ? "; elsewhere no difference is shown" : "");
  }
  if (behind > 0) {
    return falling;
  }
  if (count(verdict::same) > 0) {
    return fmt::format("is the same to within {:g}%{}", first.request.margin * 100,
                       share(count(verdict::same)));
  }
  if (report.points[first.request.candidate].is_predicted()) {
    return fmt::format("{} {}, which is within the prediction's error",
                       has_tenants ? "gets" : "has", and_list(ratio_clauses(report, pair, false)));
  }
  return fmt::format("{} {}, but {} cannot tell that from noise", has_tenants ? "gave" : "had",
                     and_list(ratio_clauses(report, pair, false)),
                     first.ratio_ci95 ? "these trials" : "one trial");
}

std::string pair_sentence(const analysis::report& report, const arm_pair& pair) {
  return fmt::format(
      "Against {}, {}{} {}.", pair.baseline, pair.candidate,
      pair.is_same_work || report.source->paired ? "" : ", whose queries are not the same work,",
      pair_claim(report, pair));
}

/// The settings whose values differ between the arms, and then the number that act in only one.
std::pair<std::set<std::string>, int> differences_of(const analysis::report& report,
                                                     const comparison_request& request) {
  const model::scenario& from = report.points[request.baseline].scenario();
  const model::scenario& to = report.points[request.candidate].scenario();
  std::pair<std::set<std::string>, int> found;
  for (std::size_t tenant = 0; tenant < std::min(from.tenants.size(), to.tenants.size());
       ++tenant) {
    const model::settings before = from.settings_of(tenant);
    const model::settings after = to.settings_of(tenant);
    for (const setting_spec& spec : workloads::setting_table()) {
      if (spec.get(before) != spec.get(after)) {
        found.first.insert(fmt::format("{} {}", tenant, spec.name));
      }
      found.second += spec.applies(before) != spec.applies(after) ? 1 : 0;
    }
  }
  return found;
}

/// Whether `smaller` changes fewer settings than `larger`, and yet has all of its effect. If so,
/// the greatest relative difference between their ratios.
std::optional<double> accounts_for(const analysis::report& report, const arm_pair& smaller,
                                   const arm_pair& larger) {
  if (smaller.baseline != larger.baseline || smaller.all.size() != larger.all.size() ||
      smaller.effect() == 0) {
    return std::nullopt;
  }
  const auto few = differences_of(report, smaller.all.front()->request);
  const auto many = differences_of(report, larger.all.front()->request);
  if (!std::ranges::includes(many.first, few.first) ||
      std::pair{few.first.size(), few.second} >= std::pair{many.first.size(), many.second}) {
    return std::nullopt;
  }
  double furthest = 0;
  for (auto other = larger.all.begin(); const comparison* each : smaller.all) {
    const comparison& twin = **other++;
    if (each->request.baseline != twin.request.baseline || each->metric != twin.metric ||
        !each->ratio || !twin.ratio) {
      return std::nullopt;
    }
    furthest = std::max(furthest, std::abs((twin.ratio.value_or(0) / each->ratio.value_or(1)) - 1));
  }
  return furthest <= indistinct ? std::optional{furthest} : std::nullopt;
}

/// A sentence that credits a gain to slicing, if the default stream does as well with its queries
/// left whole.
sentences slicing_credit(
    const std::map<std::size_t, std::array<const comparison*, 2>>& by_candidate) {
  int gains = 0;
  int matched = 0;
  for (const auto& [whole, sliced] : by_candidate | std::views::values) {
    if (whole != nullptr && sliced != nullptr && sliced->outcome == verdict::faster) {
      const double ratio = whole->ratio.value_or(1);
      ++gains;
      const double gain = whole->higher_is_faster ? ratio : 1 / ratio;
      matched += whole->outcome != verdict::faster && gain <= 1 + indistinct ? 1 : 0;
    }
  }
  if (matched == 0) {
    return {};
  }
  return {fmt::format(
      "{} default stream does as well with its queries left whole, so {}the gain comes from the "
      "slicing, not from the kind of stream.",
      matched == gains
          ? "The"
          : fmt::format("At {} of the {} points where other streams gain, the", matched, gains),
      matched == gains ? "" : "there ")};
}

std::optional<workloads::issue_pattern> pattern_at(const analysis::report& report,
                                                   std::size_t point, std::size_t tenant) {
  return workloads::query_of(report.points[point].settings(tenant)).pattern;
}

}  // namespace

sentences comparison_sentences(const analysis::report& report) {
  constexpr std::size_t most_pairs = 8;
  std::vector<arm_pair> pairs = arm_pairs_of(report);

  std::ranges::stable_sort(pairs, std::greater{}, [](const arm_pair& each) {
    return std::tuple{each.is_same_work, each.effect(),
                      std::abs(std::log(each.all.front()->ratio.value_or(1e9)))};
  });
  pairs.resize(std::min(pairs.size(), most_pairs));

  // A gain is credited to the smallest change that has it.
  std::map<const arm_pair*, sentences> asides;
  std::vector<const arm_pair*> credited;
  for (const arm_pair& each : pairs) {
    const auto smaller = std::ranges::find_if(pairs, [&](const arm_pair& other) {
      return accounts_for(report, other, each) &&
             std::ranges::none_of(pairs, [&](const arm_pair& third) {
               return accounts_for(report, third, other).has_value();
             });
    });
    if (smaller == pairs.end()) {
      credited.push_back(&each);
      continue;
    }
    asides[&*smaller].push_back(fmt::format(
        "The further change to {} adds nothing that was seen: it is within {:g}% of {}.",
        each.candidate,
        std::ceil(100 * std::max(accounts_for(report, *smaller, each).value_or(0), 0.001)),
        smaller->candidate));
  }
  sentences all;
  for (const arm_pair* each : credited) {
    all.push_back(pair_sentence(report, *each));
    append(all, asides[each]);
    // One trial each decides nothing, so the largest difference stands for the rest.
    if (!each->all.front()->ratio_ci95 && each->all.front()->ratio) {
      break;
    }
  }
  return all;
}

sentences confound_sentences(const analysis::report& report) {
  // For each arm on the default stream that is set against created streams: whether it is sliced.
  std::set<bool> sliced;
  // Each candidate's comparisons with the default stream: unsliced, and sliced.
  std::map<std::size_t, std::array<const comparison*, 2>> by_candidate;
  bool others_are_sliced = false;
  for (const comparison& each : report.comparisons) {
    auto one = pattern_at(report, each.request.baseline, each.tenant);
    auto other = pattern_at(report, each.request.candidate, each.tenant);
    if (one && other && each.ratio &&
        (one->stream_kind == stream_kind::null_stream) !=
            (other->stream_kind == stream_kind::null_stream)) {
      const bool first_is_default = one->stream_kind == stream_kind::null_stream;
      const bool default_is_sliced = (first_is_default ? one->slices : other->slices) > 1;
      sliced.insert(default_is_sliced);
      others_are_sliced |= (first_is_default ? other->slices : one->slices) > 1;
      if (first_is_default) {
        by_candidate[each.request.candidate].at(default_is_sliced ? 1 : 0) = &each;
      }
    }
  }
  const auto is_whole_default = [&](std::size_t point) {
    const auto pattern = pattern_at(report, point, 0);
    return pattern && pattern->stream_kind == stream_kind::null_stream && pattern->slices == 1;
  };
  if (sliced == std::set{true} &&
      std::ranges::none_of(report.measured_points(), is_whole_default)) {
    return {
        "The default stream was measured only with its queries cut into slices, as an ordinary "
        "program would not run it, so the difference may be due to slicing: compare with --slices "
        "1."};
  }
  if (sliced == std::set{false} && others_are_sliced) {
    return {
        "Only the other streams cut their queries into slices, so the difference from the default "
        "stream may be due to slicing: give both the same --slices."};
  }
  return slicing_credit(by_candidate);
}

}  // namespace cotenant::analysis
