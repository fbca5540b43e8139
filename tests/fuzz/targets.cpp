#include "tests/fuzz/targets.hpp"

#include <sstream>
#include <stdexcept>

#include "analysis/report/figures/figures.hpp"
#include "analysis/report/printers/printers.hpp"
#include "analysis/report/sections/compose.hpp"
#include "analysis/runs/merge.hpp"
#include "launcher/commands/cli/options.hpp"
#include "launcher/planning/expansion.hpp"
#include "launcher/planning/study_file.hpp"
#include "model/results/records.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"

namespace cotenant::testing {
namespace {

void plan_if_small(const study& plan) {
  double points = 1;
  for (const setting_choice& each : plan.choices) {
    points *= static_cast<double>(each.values.size());
  }
  if (points <= 30 || points > max_points) {
    for (const point& each : expand(plan).points) {
      check_consistency(each.whole);
    }
  }
}

}  // namespace

void fuzz_settings(std::string_view bytes) {
  settings values = default_settings();
  for (const std::string& line : split(bytes, '\n')) {
    const setting_spec& spec = setting_named(line.substr(0, line.find('=')));
    spec.set(values, {line.substr(line.find('=') + 1)});
    settings again = default_settings();
    try {
      spec.set(again, spec.get(values));
      static_cast<void>(json(values).get<settings>());
    } catch (const input_error& error) {
      throw std::logic_error(std::string{"its own text is refused: "} + error.what());
    }
    if (spec.get(again) != spec.get(values)) {
      throw std::logic_error("its own text reads as another value");
    }
  }
  check_consistency(single_tenant(values));
}

void fuzz_command_line(std::string_view bytes) {
  const auto words = split(bytes, '\n');
  const auto only_prints = [](const std::string& word) {
    return canonical_name(word).starts_with("-h") || canonical_name(word).starts_with("--help") ||
           canonical_name(word).starts_with("--version");
  };
  if (std::ranges::any_of(words, only_prints) || bytes.find('\0') != std::string_view::npos) {
    return;
  }
  const options given = parse_command_line(words).value_or(options{});
  study plan{.tenants = given.tenants, .choices = given.choices, .by = given.by};
  if (given.command == command_kind::compare) {
    set_up_comparison(plan);
  }
  plan_if_small(plan);
}

void fuzz_study(std::string_view bytes) { plan_if_small(parse_study(bytes, "fuzz.toml")); }

void fuzz_results(std::string_view bytes) {
  std::vector<results> files(1);
  for (const std::string& line : split(trimmed(bytes), '\n')) {
    apply_record(files.front(), parse_json(line));
  }
  const results all = merge_results(std::move(files));
  const report analysed = analyse(all);
  std::ostringstream out;
  write_json(out, analysed);
  write_chrome_trace(out, analysed);
  const document page = compose_page(analysed, gallery{});
  out << to_csv(analysed) << to_text(page) << to_markdown(page) << to_latex(page) << to_html(page);
  for (const figure& each : figures_of(analysed)) {
    out << to_csv(each);
  }
}

}  // namespace cotenant::testing
