#include "launcher/commands/common/shared_options.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "launcher/storage/paths.hpp"
#include "model/settings/codecs.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

void check_files_differ(std::vector<std::string> inputs, const output_options& output,
                        std::vector<std::pair<std::string, destination>> others) {
  for (const destination& file : output.destinations) {
    others.emplace_back("out", file);
  }
  const auto real = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::current_path() / path);
  };
  for (const auto& [flag, path] : others) {
    if (!path) {
      continue;
    }
    require(std::ranges::count(inputs, real(*path), real) == 0,
            fmt::format("{}: this command uses {} for something else too; name another file", flag,
                        in_quotes(*path)));
    inputs.push_back(*path);
  }
}

std::string measuring_options::own_path(const std::string& path) const {
  return part && part->from_job ? path_for_part(path, part->part) : path;
}

void measuring_options::complete(const launcher::invocation& invocation) {
  words = invocation.words;
  if (!invocation.program.empty()) {
    choices.set(make_choice(
        *std::ranges::find(workloads::setting_table(), setting_shape::words, &setting_spec::shape),
        {invocation.program}));
  }
  require(!saving.no_save || (!saving.path && !saving.resume),
          "no-save: it goes with neither --results nor --resume");
  require(!explain || !no_probe, "no-probe: --explain needs the probes; give only one of the two");
  require(!saving.resume || !dry_run,
          "resume: it does not go with --dry-run; `launcher report` shows what a file lacks");
  require(!like || dry_run, "like: it plans for another machine, so it needs --dry-run");
  saving.overwrite = output.overwrite;
  output.overwrite |= saving.resume;  // the same command, so the same output
  std::vector paths{&saving.path, &output.charts_folder, &timeline_file};
  for (destination& file : output.destinations) {
    paths.push_back(&file);
  }
  for (auto* path : paths) {
    if (*path) {
      **path = own_path(**path);
    }
  }
  std::vector<std::string> inputs = invocation.operands;
  if (like) {
    inputs.push_back(*like);
  }
  check_kept(std::move(inputs));
}

void measuring_options::check_kept(std::vector<std::string> inputs) const {
  check_files_differ(std::move(inputs), output,
                     {{"results", dry_run ? std::nullopt : saving.path}, {"trace", timeline_file}});
}

option_list setting_options(choice_list& choices, bool setting_spec::* only) {
  option_list options;
  for (const setting_spec& spec : workloads::setting_table()) {
    if (only != nullptr && !(spec.*only)) {
      continue;
    }
    const bool is_flag = spec.shape == setting_shape::flag;
    const auto store = [&spec, &choices, is_flag](const setting_text& arguments) {
      const bool is_bare = is_flag && arguments == setting_text{""};
      choices.set_from_flag(spec, is_bare ? setting_text{"true"} : arguments);
    };
    options.push_back({.name = spec.name,
                       .value = fmt::format("[{}]", spec.default_text),
                       .help = fmt::format("{} [{}]", spec.help, spec.allowed),
                       .arity = is_flag ? option_arity::optional : option_arity::repeated,
                       .is_setting = true,
                       .store = store});
  }
  return options;
}

option_list printing_options(output_options& output, bool with_charts) {
  option_list options{
      {.name = "out",
       .value = "FILE",
       .help = "Write to a file, in the format of its extension; - is standard output. Repeatable.",
       .arity = option_arity::repeated,
       .store =
           [&](const std::vector<std::string>& files) {
             output.destinations.clear();
             for (const std::string& each : files) {
               output.destinations.push_back(
                   each == "-" || each == "/dev/stdout" ? std::nullopt : destination{each});
             }
           }},
      value_option("format", "NAME", codec::choice<output_format>::allowed() + '.', output.format,
                   parse_format)};
  if (with_charts) {
    options.push_back(value_option("figures", "DIR",
                                   "Also write each figure as SVG and PDF, with its data. LaTeX "
                                   "and Markdown then include them.",
                                   output.charts_folder));
    options.push_back(flag_option(
        "details", "Show all tables, findings and notes after the decision.", output.details));
    options.push_back(value_option("title", "TEXT", "The report's title.", output.title));
  }
  options.push_back(flag_option("overwrite", "Replace files that exist.", output.overwrite));
  return options;
}

option_list listing_options(output_options& output, bool with_charts) {
  return concatenated(
      {printing_options(output, with_charts),
       {needless_option("quiet"), needless_option("no-save"), needless_option("no-probe"),
        needless_option("backend", option_arity::one)}});
}

option_list results_options(saving_options& saving) {
  return {
      value_option("results", "FILE",
                   "Save the measurements here, instead of in a new file under cotenant-results/.",
                   saving.path),
      flag_option("no-save", "Keep no results file.", saving.no_save)};
}

option_list progress_options(measuring_options& options) {
  return {
      flag_option("quiet", "Show no progress.", options.quiet),
      flag_option("no-probe", "Do not measure the device's ceilings, on which most findings rest.",
                  options.no_probe)};
}

option_spec tenant_option(measuring_options& options) {
  const auto add_tenants = [&options](const std::vector<std::string>& flags) {
    for (const std::string& text : flags) {
      const std::string name = read_tenant_flag(text, options.choices);
      require(std::ranges::count(options.tenants, name) == 0,
              "tenant: two are named " + in_quotes(name));
      options.tenants.push_back(name);
    }
  };
  return {.name = "tenant",
          .value = "name=NAME,SETTING=VALUE,...",
          .help = "A group of workers with settings of its own. Repeatable.",
          .arity = option_arity::repeated,
          .store = add_tenants};
}

option_spec part_option(measuring_options& options) {
  return value_option(
      "part", "N/M",
      "Run one part of the points. Under mpirun or Slurm, auto takes this rank's part, and with "
      "each every rank runs them all.",
      options.part,
      [](const std::string& text) { return read_part(text, inherited_environment()); });
}

option_spec target_option(const std::string& name, const std::string& help,
                          std::optional<export_target>& target) {
  const codec::choice<export_target> targets;
  return value_option(
      name, "TARGET", fmt::format("{} [{}]", help, codec::choice<export_target>::allowed()), target,
      [=](const std::string& text) { return codec::parse_as(name, targets, text); });
}

option_list planning_options(measuring_options& options) {
  return {
      flag_option("resume", "Run only the trials that the results file lacks.",
                  options.saving.resume),
      flag_option("dry-run", "List the points and the expected time.", options.dry_run),
      value_option("like", "RESULTS",
                   "With --dry-run: plan for the machine that measured this file.", options.like)};
}

option_list sweep_options(measuring_options& options) {
  const option_spec explain = flag_option(
      "explain", "Put each finding to the test, by running the point again without its cause.",
      options.explain);
  const option_spec timeline =
      value_option("trace", "FILE", "Write a timeline of one extra trial, which Perfetto opens.",
                   options.timeline_file);
  return concatenated({setting_options(options.choices),
                       {tenant_option(options)},
                       printing_options(options.output, true),
                       results_options(options.saving),
                       planning_options(options),
                       {explain},
                       progress_options(options),
                       {timeline, part_option(options)}});
}

option_list comparison_options(measuring_options& options) {
  return {value_option("by", "SETTING", "Compare along this axis; its first value is the baseline.",
                       options.by, axis_label),
          value_option("metric", "NAME",
                       "Any figure, such as qps, p50, p99 or score [p99 under a fixed rate, else "
                       "the score if there is one, else qps].",
                       options.metric, parse_metric),
          value_option("margin", "P%", "Ratios this close to 1 are the same [2%].", options.margin,
                       std::bind_front(parse_margin, "margin"))};
}

option_list comparing_options(measuring_options& options) {
  option_list all = comparison_options(options);
  all.push_back(
      value_option("fail-if-slower", "P%",
                   "Exit with 3 if a figure that matters is shown to be this much worse, or if "
                   "there are more errors; and with 4 if there are too few trials to tell.",
                   options.tolerated_loss, std::bind_front(parse_margin, "fail-if-slower")));
  return all;
}

}  // namespace cotenant::launcher
