// What was released keeps working. tests/data/released/ holds it as of commit 6a68746: add to those
// files at a release, and never take from them.

#include <set>

#include "model/support/text.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {

namespace {

std::vector<std::string> released_lines(const std::string& file) {
  const auto lines = split(
      trimmed(launcher::read_small_file(source_file("tests/data/released/" + file)).value_or("")),
      '\n');
  REQUIRE_FALSE(lines.front().empty());
  return lines;
}

/// Every key's path, as in ".points[].qps".
std::set<std::string> key_paths(const json& printed) {
  std::set<std::string> paths;
  std::vector<std::pair<std::string, const json*>> pending{{"", &printed}};
  while (!pending.empty()) {
    const auto [path, value] = pending.back();
    pending.pop_back();
    paths.insert(path);
    for (auto each = value->begin(); value->is_structured() && each != value->end(); ++each) {
      pending.emplace_back(path + (value->is_array() ? "[]" : '.' + each.key()), &*each);
    }
  }
  return paths;
}

TEST_CASE_METHOD(workspace, "every command still has its released flags") {
  for (const std::string& line : released_lines("flags.txt")) {
    const auto words = words_of(line);
    const std::string help = run(words.front() + " --help").output;
    for (const std::string& flag : std::span{words}.subspan(1)) {
      CHECK_THAT(help, contains("  " + flag + ' '));
    }
  }
}

TEST_CASE_METHOD(workspace, "every released setting still takes its value") {
  const std::string flags = GENERATE(
      "--procs 2 --streams 3 --stream-kind priority --priorities high,normal --cus 1 --hw-queues 2 "
      "--sharing threads --devices 0 --env A=b --workload add --size 8Ki --slices 3 --taper 50 "
      "--kernels 2 --intensity 5 --order breadth-first --null-stream-op copy --memory pageable "
      "--uploads joined --inflight 2 --refill true --submit streams --wait block",
      "--workload matmul --matrix 16 --cu-mask 0 --rate 50 --arrival uniform --slo-p99 5ms "
      "--duration 2s --warmup 1s --repeats 2 --target-ci 5% --seed 9 --timeout 7s",
      "--command true --command {n} --param n=1");
  const json settings =
      run_json(flags + " --backend host --dry-run").at("points").at(0).at("settings");
  const auto words = words_of(flags);
  const std::map<std::string, std::string> stored_as{{"8Ki", "8192"}};
  for (std::size_t at = 0; at < words.size(); at += 2) {
    const std::string& value = words[at + 1];
    CHECK_THAT(settings.at(words[at].substr(2)).dump(),
               contains(stored_as.contains(value) ? stored_as.at(value) : value));
  }
}

TEST_CASE_METHOD(workspace, "flags still work before their command") {
  std::filesystem::copy_file(source_file("tests/data/results/schema-1.jsonl"), path("r.jsonl"));
  CHECK(run("--format json report r.jsonl").printed().at("points").size() == 3);
  CHECK(run("--out t.csv --overwrite compare r.jsonl r.jsonl").status == 0);
  CHECK(read("t.csv").starts_with("point,"));
  CHECK(run("--quiet --format json devices").printed().contains("backends"));
  CHECK(run_json("--backend host --no-save --hw-queues 3 probe").at("hw_queues") == 3);
  const json plan = run_json("--procs 3 --backend host --dry-run compare --streams 4");
  CHECK(plan.at("points").at(2).at("settings").at("procs") == 3);
  CHECK(run_json("--procs 3 --backend host --dry-run run --procs 2")
            .at("points")
            .at(0)
            .at("settings")
            .at("procs") == 2);
}

TEST_CASE_METHOD(workspace, "reports still have the released JSON keys and CSV columns") {
  std::set<std::string> paths;
  for (const char* folder : {"tests/data/results", "tests/fuzz/seeds/results"}) {
    for (const auto& file : launcher::entries_of(source_file(folder))) {
      std::filesystem::copy_file(file, path("r.jsonl"),
                                 std::filesystem::copy_options::overwrite_existing);
      paths.merge(key_paths(run_json("report r.jsonl")));
      CHECK(run("report r.jsonl --format csv")
                .output.starts_with(released_lines("columns.csv").front()));
    }
  }
  for (const std::string& key : released_lines("report-keys.txt")) {
    INFO(key);
    CHECK(paths.contains(key));
  }
}

TEST_CASE_METHOD(workspace, "the other commands still print their released JSON keys") {
  std::map<std::string, std::set<std::string>> paths;
  for (const std::string& line : released_lines("command-keys.txt")) {
    const auto fields = split(line, '\t');
    if (!paths.contains(fields[0])) {
      paths[fields[0]] = key_paths(run_json(fields[0]));
    }
    INFO(line);
    CHECK(paths[fields[0]].contains(fields[1]));
  }
}

TEST_CASE_METHOD(workspace, "the released studies still plan, from their files and by name") {
  const auto files = launcher::entries_of(source_file("tests/data/released/studies"));
  REQUIRE(files.size() == 11);
  for (const auto& file : files) {
    std::filesystem::copy_file(file, path(file.filename()));
    for (const std::string name : {file.filename(), file.stem()}) {
      CHECK_FALSE(run_json("study " + name + " --backend host --dry-run").at("points").empty());
    }
  }
}

}  // namespace

}  // namespace cotenant::testing
