#include <filesystem>

#include <fmt/format.h>

#include "launcher/built_in.hpp"
#include "launcher/export/formats.hpp"

namespace cotenant::launcher {
namespace {

std::string shell_word(const std::string& text) {
  return rendered(
      text, [](const std::string& each) { return shell_line({each}); },
      [](const std::string& name) { return fmt::format("\"${{{}}}\"", name); });
}

std::string replica_line(const deployed_replica& replica) {
  std::string line =
      replica.needs_observer ? shell_line({"needs_file", replica.observer}) + '\n' : "";
  line += fmt::format("replica {} {} {}", replica.id, replica.is_server() ? "always" : "on-failure",
                      shell_word(replica.folder.empty() ? "." : replica.folder));
  for (const auto& [name, value] : replica.variables) {
    if (!is_passed_secret(name, value)) {
      line += " \\\n  " + shell_word(fmt::format("{}={}", name, value));
    }
  }
  line += " \\\n  --";
  for (const std::string& word : replica.command) {
    line += ' ' + shell_word(word);
  }
  return line + '\n';
}

}  // namespace

std::string supervising_script(const deployment& gpus, const std::string& heading,
                               const std::string& base) {
  check_ports(gpus);
  std::set<std::string> secrets;
  std::string plan;
  for (const deployed_gpu& gpu : gpus) {
    plan += "\nuse_gpu " + gpu.id();
    plan += gpu.is_real() ? ' ' + shell_line({gpu.visibility_variable(), gpu.device, gpu.card.name})
                          : "";
    plan += gpu.under_mps ? "\nstart_mps\n" : "\n";
    for (const deployed_replica& each : gpu.replicas) {
      secrets.merge(each.secrets());
      plan += replica_line(each);
    }
  }
  std::string checks = base.empty() ? "" : fmt::format("cd {} || exit 1\n", shell_line({base}));
  for (const std::string& name : secrets) {
    checks += fmt::format(": \"${{{}:?set this secret in the environment}}\"\n", name);
  }
  return fmt::format(
      "#!/usr/bin/env bash\n{}{}# What it runs is at the end.\n\n{}\n{}{}\nsupervise\n", heading,
      export_mark, checks, supervisor_functions(), plan);
}

exported_files shell_files(const deployment& gpus) {
  return {{{"run.sh", supervising_script(gpus, "", std::filesystem::current_path())}},
          {{"Start", "./run.sh"}, {"Stop", "Ctrl-C, or SIGTERM"}}};
}

}  // namespace cotenant::launcher
