#include <memory>

#include "launcher/commands/common/measuring.hpp"
#include "launcher/planning/files/study_file.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

struct predict_options : measuring_options {
  bool check = false;
};

int run_prediction(predict_options& options, const invocation& given) {
  options.complete(given);
  require(given.operands.size() <= 1, "predict: give at most one study file");
  require(given.operands.empty() || !given.operands.front().ends_with(".profile"),
          "predict: a file by itself is a study; give a profile with --profile");
  require(options.choices.find("source") == nullptr,
          "source: predict sets it; with --check it measures the same points too");
  std::vector<setting_text> sources{{"predicted"}};
  if (options.check) {
    sources.push_back({"measured"});
  }
  options.choices.set(make_choice(workloads::setting_named("source"), sources));
  // A prediction costs nothing to repeat, so it is kept only on request.
  options.saving.no_save |= !options.check && !options.saving.path && !options.saving.resume;
  return measure_study(given.operands.empty() ? study{}
                                              : parse_study(study_text(given.operands.front()),
                                                            given.operands.front()),
                       options);
}

}  // namespace

subcommand predict_command() {
  const auto options = std::make_shared<predict_options>();
  return {
      .name = "predict",
      .help = "Predict a run from its tenants' profiles, without a GPU.",
      .operands = "study-file",
      .operands_help = "A TOML file whose tenants have profiles.",
      .options = concatenated(
          {{flag_option("check", "Also measure the same points, which runs the profiles' programs.",
                        options->check)},
           sweep_options(*options),
           comparison_options(*options)}),
      .run = [options](const invocation& given) { return run_prediction(*options, given); }};
}

}  // namespace cotenant::launcher
