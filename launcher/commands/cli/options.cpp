#include "launcher/commands/cli/options.hpp"

#include <algorithm>
#include <filesystem>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "launcher/built_in.hpp"
#include "launcher/commands/cli/command_summary.hpp"
#include "launcher/storage/part_paths.hpp"
#include "model/settings/codecs.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

constexpr const char* examples =
    R"(  launcher --procs 4 --streams 2                      one scenario
  launcher --procs 1,2,4,8 --streams 1,2              a comma list is an axis: 8 points
  launcher compare --procs 4 --size 16Ki              custom streams against the default stream
  launcher compare --by sharing --sharing processes,mps --procs 4
  launcher compare old.jsonl new.jsonl --fail-if-slower 5%
  launcher --procs 4 --size 16Ki --explain            find the cause, and prove it
  launcher --procs 4 --sharing mps -- python3 serve.py
  launcher --tenant name=serving,size=16Ki,rate=100 --tenant name=batch,intensity=8000
  launcher tune --procs 4 --size 16Ki                 search for the best settings
  launcher study --list                               the ready studies
  launcher study queue-sharing --out report.html
  launcher report cotenant-results/*.jsonl --format latex)";

constexpr const char* purpose = "what happens when several processes share one GPU, and why";
constexpr const char* exit_statuses =
    "0 done, 1 a trial failed, 2 bad input, 3 a gate or target was missed, 128+N signal N.";

template <class Store>
CLI::Option* add_text(CLI::App& command, const std::string& name, const std::string& type,
                      const std::string& help, Store store) {
  return command.add_option_function<std::string>("--" + name, store, help)->type_name(type);
}

/// All of them, unless `only` names some.
void add_settings(CLI::App& command, options& parsed,
                  std::initializer_list<std::string_view> only = {}) {
  for (const setting_spec& spec : workloads::setting_table()) {
    if (only.size() != 0 && std::ranges::count(only, spec.name) == 0) {
      continue;
    }
    const auto store = [&spec, &parsed](const CLI::results_t& arguments) {
      const bool bare_flag = spec.shape == setting_shape::flag && arguments == CLI::results_t{""};
      for (auto& each : choices_from_flag(spec, bare_flag ? CLI::results_t{"true"} : arguments)) {
        parsed.choices.set(std::move(each));
      }
      return true;
    };
    command
        .add_option(fmt::format("--{}", spec.name), store,
                    fmt::format("{} [{}]", spec.help, spec.allowed))
        ->type_name(fmt::format("[{}]", spec.default_text))
        ->type_size(spec.shape == setting_shape::flag ? 0 : 1, 1)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->group("Settings [default]");
  }
}

void add_output(CLI::App& command, options& parsed, bool with_figures) {
  output_options& output = parsed.output;
  add_text(command, "out", "FILE", "Write to a file, in the format of its extension.",
           [&](const std::string& text) { output.file = text; });
  add_text(command, "format", "NAME", codec::choice<output_format>::allowed() + '.',
           [&](const std::string& text) {
             output.format = codec::parse_as("format", codec::choice<output_format>{}, text);
           });
  if (with_figures) {
    add_text(command, "figures", "DIR", "Also write each figure as SVG and PDF, with its data.",
             [&](const std::string& text) { output.figures_folder = text; });
  }
  command.add_flag("--overwrite", output.overwrite, "Replace files that exist.");
}

CLI::Option* add_saving(CLI::App& command, saving_options& saving) {
  auto* const results =
      add_text(command, "results", "FILE",
               "Save the measurements here, instead of in a new file under cotenant-results/.",
               [&](const std::string& text) { saving.path = text; });
  return command.add_flag("--no-save", saving.no_save, "Keep no results file.")->excludes(results);
}

/// Returns --no-probe.
CLI::Option* add_quiet_and_no_probe(CLI::App& command, options& parsed) {
  command.add_flag("--quiet", parsed.quiet, "Show no progress.");
  return command.add_flag("--no-probe", parsed.no_probe,
                          "Do not measure the device's ceilings, on which most findings rest.");
}

void add_measuring(CLI::App& command, options& parsed) {
  add_settings(command, parsed);
  const auto add_tenants = [&parsed](const CLI::results_t& flags) {
    for (const auto& text : flags) {
      const std::string name = read_tenant_flag(text, parsed.choices);
      if (std::ranges::count(parsed.tenants, name) != 0) {
        throw input_error("tenant: two are named " + in_quotes(name));
      }
      parsed.tenants.push_back(name);
    }
    return true;
  };
  command
      .add_option("--tenant", add_tenants,
                  "A group of workers with settings of its own. Repeatable.")
      ->type_name("name=NAME,SETTING=VALUE,...")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  add_output(command, parsed, true);
  auto* const no_save = add_saving(command, parsed.saving);
  command
      .add_flag("--resume", parsed.saving.resume,
                "Run only the trials that the results file lacks.")
      ->excludes(no_save);
  auto* const explain = command.add_flag(
      "--explain", parsed.explain,
      "Put each finding to the test, by running the point again without its cause.");
  add_quiet_and_no_probe(command, parsed)->excludes(explain);
  add_text(command, "trace", "FILE", "Write a timeline of one extra trial, which Perfetto opens.",
           [&](const std::string& text) { parsed.trace_file = text; });
  add_text(
      command, "part", "N/M",
      "Run one part of the points. Under mpirun or Slurm, auto takes this rank's part, and with "
      "each every rank runs them all.",
      [&](const std::string& text) { parsed.part = read_part(text, inherited_environment()); });
  command.add_flag("--dry-run", parsed.dry_run, "List the points and the expected time.");
}

void add_comparing(CLI::App& command, options& parsed) {
  add_text(command, "by", "SETTING", "Compare along this axis; its first value is the baseline.",
           [&](const std::string& text) { parsed.by = axis_label(text); });
  add_text(command, "metric", "NAME", "qps, p50 or p99 [p99 under a fixed rate, else qps].",
           [&](const std::string& text) {
             parsed.metric = codec::parse_as("metric", codec::choice<metric_kind>{}, text);
           });
  add_text(command, "margin", "P%", "Ratios this close to 1 are the same [2%].",
           [&](const std::string& text) { parsed.margin = parse_margin("margin", text); });
  add_text(command, "fail-if-slower", "P%", "Exit with 3 unless every interval excludes this loss.",
           [&](const std::string& text) {
             parsed.tolerated_loss = parse_margin("fail-if-slower", text);
           });
}

/// For a flag of the other commands, which deserves better than "unknown option".
void refuse(CLI::App& command, const std::string& name, const std::string& cause) {
  command
      .add_option("--" + name,
                  [=](const CLI::results_t&) -> bool { throw input_error(name + ": " + cause); })
      ->type_size(0, 1)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->group("");
}

void add_commands(CLI::App& app, options& parsed) {
  const auto add = [&](command_kind kind, const std::string& help) -> CLI::App& {
    return *app.add_subcommand(std::string{name_of(kind)}, help)->callback([&parsed, kind] {
      parsed.command = kind;
    });
  };
  add_measuring(app, parsed);
  add_measuring(add(command_kind::run, "Measure a scenario, or a sweep. The default command."),
                parsed);

  CLI::App& compare =
      add(command_kind::compare, "Compare stream kinds, any other setting, or two results files.");
  compare.add_option("results-files", parsed.files,
                     "Two saved results, old then new, instead of measuring.");
  add_measuring(compare, parsed);
  add_comparing(compare, parsed);

  CLI::App& study =
      add(command_kind::study, "Run a ready study or a study file. Settings override it.");
  study.add_option("name-or-file", parsed.files, "A ready study's name, or a TOML file.");
  study.add_flag("--list", parsed.list_studies, "List the ready studies.");
  study.add_flag("--show", parsed.show_study, "Print the study's file, to copy and edit.");
  add_measuring(study, parsed);
  add_comparing(study, parsed);

  CLI::App& tune =
      add(command_kind::tune,
          "Search for the best way to run the work. Settings that you give are fixed.");
  add_settings(tune, parsed);
  add_text(tune, "budget", "TIME", "For all of it, apart from loading a program of your own [60s].",
           [&](const std::string& text) {
             parsed.budget = codec::parse_as(
                 "budget", codec::time_span{std::chrono::seconds{1}, std::chrono::hours{24}}, text);
           });
  add_output(tune, parsed, true);
  add_saving(tune, parsed.saving);
  add_quiet_and_no_probe(tune, parsed);
  refuse(tune, "tenant", "tune works on one tenant; give its settings as flags of their own");
  refuse(tune, "trace", "trace the command line that tune prints");
  refuse(tune, "metric", "tune seeks the most QPS, or under a fixed rate the lowest p99");
  refuse(tune, "part",
         "each step of a search follows from those before it, so it cannot be divided");
  refuse(tune, "resume", "a search cannot be resumed; `launcher report` shows what it had found");

  CLI::App& report = add(command_kind::report, "Tables, a page and figures from saved results.");
  report.add_option("results-files", parsed.files, "One or more results files.")->required();
  add_output(report, parsed, true);

  CLI::App& probe = add(command_kind::probe, "Measure what the device can do.");
  add_settings(probe, parsed, {"backend", "devices", "hw-queues", "sharing", "env", "timeout"});
  add_output(probe, parsed, false);
  add_saving(probe, parsed.saving);

  add_output(add(command_kind::devices, "List the devices, and why a back end has none."), parsed,
             false);
  add_output(add(command_kind::settings, "List the settings, with their defaults and limits."),
             parsed, false);
}

[[noreturn]] void refuse_unknown(const CLI::App& app, const std::string& word) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  const bool is_flag = word.starts_with('-');
  std::vector<std::string> known;
  if (is_flag) {
    for (const CLI::Option* option : command.get_options()) {
      std::ranges::copy(option->get_lnames(), std::back_inserter(known));
    }
  } else if (&command == &app) {
    for (const auto name : names_of(command_kind{})) {
      known.emplace_back(name);
    }
  }
  const std::string typed = word.substr(0, word.find('='));
  const auto nearest =
      nearest_name(typed.substr(std::min(typed.find_first_not_of('-'), typed.size())), known);
  throw input_error(
      fmt::format("{} {}; {}", is_flag ? "unknown option" : "unexpected word", in_quotes(typed),
                  nearest ? fmt::format("did you mean {}{}?", is_flag ? "--" : "", *nearest)
                          : fmt::format("see `launcher {}--help`",
                                        &command == &app ? "" : command.get_name() + ' ')));
}

void name_files_by_part(options& parsed) {
  for (auto* path : {&parsed.saving.path, &parsed.output.file, &parsed.output.figures_folder,
                     &parsed.trace_file}) {
    if (parsed.part && parsed.part->from_job && *path) {
      **path = path_for_part(**path, parsed.part->part);
    }
  }
}

void check_files_differ(const options& parsed) {
  const auto real = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::current_path() / path);
  };
  std::vector<std::string> in_use = parsed.files;
  for (const auto& [flag, path] : {std::pair{"results", parsed.saving.path},
                                   {"trace", parsed.trace_file},
                                   {"out", parsed.output.file}}) {
    if (!path) {
      continue;
    }
    if (std::ranges::count(in_use, real(*path), real) != 0) {
      throw input_error(
          fmt::format("{}: this command uses {} for something else too; name another file", flag,
                      in_quotes(*path)));
    }
    in_use.push_back(*path);
  }
}

}  // namespace

std::string version_text() {
  return fmt::format("{}{}{}", release_number(), source_commit().empty() ? "" : "+",
                     source_commit());
}

program_summary summarise_program() {
  options unused;
  CLI::App app;
  add_commands(app, unused);
  program_summary program{.purpose = purpose, .examples = examples, .exit_statuses = exit_statuses};
  for (const CLI::App* command : app.get_subcommands({})) {
    command_summary& added = program.commands.emplace_back(
        command_summary{.name = command->get_name(), .help = command->get_description()});
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_lnames().empty()) {
        added.operands.push_back(option->get_required() ? option->get_name()
                                                        : '[' + option->get_name() + ']');
      } else if (!option->get_group().empty()) {
        const std::string& name = option->get_lnames().front();
        added.flags.push_back(
            {.name = name,
             .value = option->get_items_expected_max() == 0 ? "" : option->get_type_name(),
             .help = option->get_description(),
             .is_setting = workloads::find_setting(name) != nullptr});
      }
    }
  }
  return program;
}

std::optional<options> parse_command_line(const std::vector<std::string>& arguments) {
  options parsed{.words = {"launcher"}};
  parsed.words.insert(parsed.words.end(), arguments.begin(), arguments.end());
  CLI::App app{fmt::format("cotenant: {}.", purpose), "launcher"};
  app.allow_extras()->ignore_case()->require_subcommand(0, 1)->footer(
      fmt::format("Examples:\n{}\n\nExit status: {}", examples, exit_statuses));
  app.set_version_flag(
      "--version", fmt::format("cotenant {} (back ends: {})", version_text(), built_backends()));
  add_commands(app, parsed);
  const auto program = std::ranges::find(arguments, "--");
  try {
    app.parse(std::vector<std::string>{std::make_reverse_iterator(program), arguments.rend()});
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    if (app.remaining(true).empty()) {
      throw input_error(printable(error.what()));
    }
  }
  if (const auto unknown = app.remaining(true); !unknown.empty()) {
    refuse_unknown(app, unknown.front());
  }
  if (program != arguments.end()) {
    if (program + 1 == arguments.end() || parsed.command > command_kind::tune) {
      throw input_error(
          "command: after -- comes the program that run, compare, study or tune is to measure");
    }
    parsed.choices.set(
        make_choice(workloads::setting_named("command"), {{program + 1, arguments.end()}}));
  }
  if (parsed.saving.resume && (parsed.output.overwrite || parsed.dry_run)) {
    throw input_error(
        "resume: it goes with neither --overwrite nor --dry-run; `launcher report` shows what a "
        "file lacks");
  }
  parsed.saving.overwrite = parsed.output.overwrite;
  parsed.saving.can_resume = parsed.command < command_kind::tune;
  parsed.output.overwrite |= parsed.saving.resume;  // the same command, so the same output
  name_files_by_part(parsed);
  check_files_differ(parsed);
  return parsed;
}

}  // namespace cotenant::launcher
