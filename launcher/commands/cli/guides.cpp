// What `--help` tells a newcomer, beside the lists of options.

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "launcher/commands/cli/help.hpp"

namespace cotenant::launcher {

const std::vector<command_guide>& command_guides() {
  static const std::vector<command_guide> guides{
      {"run",
       "Measure",
       "QPS and latency of a scenario, or of a sweep (the default command)",
       {"procs", "streams", "stream-kind", "sharing", "cus", "workload", "rate", "slo-p99"},
       {"--procs 1,2,4,8 --streams 1,2",
        "--workload job --procs 1,2,4 --sharing processes,mps -- ./simulate input",
        "--workload server --url 'http://127.0.0.1:{port}/' --rate 20 -- ./serve {port}",
        "--tenant name=serving,size=16Ki,rate=100 --tenant name=batch,intensity=8000"}},
      {"compare",
       "",
       "default against custom streams, any other setting, or two results files",
       {"procs", "streams", "size"},
       {"--procs 4 --size 16Ki", "before.jsonl after.jsonl"}},
      {"study",
       "",
       "a ready study, or a study file",
       {},
       {"--list", "queue-sharing --out report.html"}},
      {"tune",
       "",
       "the best way to run the work, or to share the GPU",
       {"rate", "slo-p99", "budget"},
       {"--procs 4 --size 16Ki", "--goal fewest --rate 1800 --slo-p99 5ms -- python3 model.py"}},
      {"report",
       "Explain",
       "tables, a page and figures from saved results",
       {},
       {"results.jsonl --out report.html"}},
      {"probe", "", "the limits of a device itself", {}, {"--devices 1"}},
      {"profile",
       "Predict",
       "measure one program alone, for predict and place",
       {"workload", "url"},
       {"--results model.profile -- python3 model.py",
        "--results search.profile --workload server --url 'http://127.0.0.1:{port}/' -- ./serve "
        "{port}"}},
      {"predict",
       "",
       "any mix of profiled programs, without a GPU",
       {"profile", "procs", "sharing", "rate", "slo-p99"},
       {"--profile model.profile --procs 1,2,4,8 --sharing processes,mps"}},
      {"place",
       "Place",
       "the cheapest GPUs that carry a fleet of services",
       {},
       {"fleet.toml --verify --results placement.jsonl"}},
      {"export",
       "",
       "the files that deploy a placement, or a result of tune",
       {},
       {"placement.jsonl --to systemd --dir deploy"}},
      {"watch",
       "Watch",
       "what runs on this machine's GPUs, and who slows whom",
       {},
       {"--sample", "--expect placement.jsonl --listen --quiet"}},
      {"devices", "Check", "the devices, and why a back end has none", {}, {"--format json"}},
      {"selftest", "", "that cotenant works on a device", {}, {"--backend host"}},
      {"settings", "", "each setting's meaning, default and limits", {}, {"rate", "server"}}};
  return guides;
}

const command_guide& guide_of(const std::string& command) {
  return *std::ranges::find(command_guides(), command, &command_guide::command);
}

std::string overview_help() {
  std::string text = fmt::format(
      "cotenant: {}.\nUsage: launcher [COMMAND] [OPTION]... [-- PROGRAM [ARGUMENT]...]\n\n",
      purpose);
  for (const command_guide& each : command_guides()) {
    text += fmt::format("{:<9}{:<10}{}\n", each.aim, each.command, each.summary);
  }
  return text + R"(
  launcher --procs 4 --streams 2                       four processes, with two streams each
  launcher --procs 4 --explain -- python3 model.py     what limits a program, put to the test

Each command has its own help, with settings and examples: launcher run --help
)";
}

std::string main_settings_help(const command_guide& guide) {
  static const std::map<std::string, std::pair<const char*, const char*>> meanings{
      {"procs", {"N", "How many processes run the work."}},
      {"streams", {"N", "How many streams each query is spread over."}},
      {"stream-kind", {"KIND", "default for the null stream, or custom for created ones."}},
      {"size", {"N", "The length of each vector, such as 16Ki."}},
      {"sharing", {"WAY", "processes take turns on the GPU, and under mps they run at once."}},
      {"cus", {"N", "Give each process so many SMs or CUs of its own; split divides them."}},
      {"workload", {"NAME", "What runs. Your own program is a server, a job or background work."}},
      {"url", {"URL", "Where a server's requests go. {port} stands for a free port."}},
      {"rate", {"QPS", "Queries a second that arrive. By default each follows the last."}},
      {"slo-p99", {"TIME", "A target for the p99 latency, such as 20ms."}},
      {"budget", {"TIME", "The most time that the search may take."}},
      {"profile", {"FILE", "A file from `launcher profile`."}}};
  std::string text = guide.main_settings.empty() ? "" : "Main settings:\n";
  for (const std::string& name : guide.main_settings) {
    const auto& [value, meaning] = meanings.at(name);
    text += fmt::format("  {:<26}  {}\n", fmt::format("--{} {}", name, value), meaning);
  }
  return text.empty() ? text : text + '\n';
}

}  // namespace cotenant::launcher
