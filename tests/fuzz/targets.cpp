#include "tests/fuzz/targets.hpp"

#include <cmath>
#include <cstddef>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

#include "analysis/report/charts/charts.hpp"
#include "analysis/report/printers/printers.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/runs/joining/merge.hpp"
#include "ipc/observer_messages.hpp"
#include "launcher/commands/cli/command_line.hpp"
#include "launcher/planning/expansion.hpp"
#include "launcher/planning/files/study_file.hpp"
#include "launcher/planning/traces/trace_reader.hpp"
#include "launcher/storage/records.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "tests/support/builders.hpp"
#include "workloads/catalog.hpp"
#include "workloads/command/placeholders.hpp"
#include "workloads/command/score_reader.hpp"
#include "workloads/scenarios.hpp"
#include "workloads/server/driver/token_stream.hpp"
#include "workloads/settings_json.hpp"
#include "workloads/settings_reader.hpp"

namespace cotenant::testing {
namespace {

void plan_if_small(const launcher::study& plan) {
  double points = 1;
  for (const launcher::setting_choice& each : plan.choices) {
    points *= static_cast<double>(each.values.size());
  }
  if (points <= 30 || points > launcher::max_points) {
    for (const point& each : launcher::expand(plan).points) {
      workloads::check_consistency(each.scenario);
    }
  }
}

}  // namespace

void fuzz_settings(std::string_view bytes) {
  model::settings settings = workloads::default_settings();
  for (const std::string& line : split(bytes, '\n')) {
    const setting_spec& spec = workloads::setting_named(line.substr(0, line.find('=')));
    spec.set(settings, {line.substr(line.find('=') + 1)});
    model::settings again = workloads::default_settings();
    try {
      spec.set(again, spec.get(settings));
      static_cast<void>(workloads::read_settings(workloads::settings_json(settings)));
    } catch (const input_error& error) {
      throw std::logic_error(std::string{"its own text is refused: "} + error.what());
    }
    if (spec.get(again) != spec.get(settings)) {
      throw std::logic_error("its own text reads as another value");
    }
  }
  workloads::check_consistency(single_tenant(settings));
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
  launcher::parse_command_line(words);
  const bool compares = words.front() == "compare";
  const auto options = options_from({words.begin() + (compares ? 1 : 0), words.end()});
  launcher::study plan{.tenants = options.tenants, .choices = options.choices, .by = options.by};
  if (compares) {
    launcher::set_up_comparison(plan);
  }
  plan_if_small(plan);
}

void fuzz_study(std::string_view bytes) {
  plan_if_small(launcher::parse_study(bytes, "fuzz.toml"));
}

void fuzz_trace(std::string_view bytes) {
  std::istringstream text{std::string{bytes}};
  const launcher::loaded_trace trace = launcher::read_trace(text, workloads::default_settings());
  if (trace.stored.rows().empty() || trace.ends <= trace.begins) {
    throw std::logic_error("a trace without a rate is accepted");
  }
}

void fuzz_token_stream(std::string_view bytes) {
  const auto read_in_pieces = [&](std::size_t length) {
    workloads::server::token_stream stream;
    for (std::size_t first = 0;
         first < bytes.size() && stream.receive(bytes.substr(first, length), {});) {
      first += length;
    }
    const bool is_good = !stream.finish({});
    return is_good
               ? std::optional{std::pair{stream.answer().chunks(), stream.answer().answer_tokens}}
               : std::nullopt;
  };
  if (read_in_pieces(3) != read_in_pieces(bytes.size())) {
    throw std::logic_error("an answer reads differently in pieces");
  }
}

void fuzz_observer_messages(std::string_view bytes) {
  try {
    while (const auto message = ipc::take_message(bytes)) {
      static_cast<void>(ipc::encode(*message));
    }
  } catch (const json::exception& error) {
    throw input_error(error.what());
  }
}

void fuzz_program_output(std::string_view bytes) {
  workloads::command::score_reader pattern{R"(speed: *(\S+))", score_direction::higher};
  const auto nothing = [](const std::string&) { return std::optional<std::string>{}; };
  if (workloads::command::filled_in(bytes, nothing) != bytes) {
    throw std::logic_error("a text without known placeholders is changed");
  }
  for (const std::string& line : split(bytes, '\n')) {
    std::optional<double> score;
    try {
      score = pattern.score_in(line);
    } catch (const std::runtime_error& error) {
      throw input_error(error.what());
    }
    if (score && !std::isfinite(*score)) {
      throw std::logic_error("a score is accepted that is no number");
    }
  }
}

void fuzz_results(std::string_view bytes) {
  std::vector<model::results> files(1);
  for (const std::string& line : split(trimmed(bytes), '\n')) {
    launcher::apply_record(files.front(), parse_json(line));
  }
  const model::results results = analysis::merge_results(std::move(files));
  const analysis::report report = analysis::analyse(results);
  std::ostringstream out;
  analysis::write_json(out, report);
  analysis::write_chrome_trace(out, report);
  const analysis::document page = analysis::compose(
      {&report, 1},
      {.charts = [](std::size_t) { return analysis::gallery{}; }, .stands_alone = true});
  out << analysis::to_csv(report) << analysis::to_text(page) << analysis::to_markdown(page)
      << analysis::to_latex(page) << analysis::to_html(page);
  for (const analysis::chart& each : analysis::charts_of(report)) {
    out << analysis::to_csv(each);
  }
}

}  // namespace cotenant::testing
