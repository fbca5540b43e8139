// Nothing measured is lost.

#include <csignal>

#include "launcher/storage/results_reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

std::size_t trials_in(const json& printed) {
  std::size_t count = 0;
  for (const json& each : printed["points"]) {
    count += each["trials"].size();
  }
  return count;
}

TEST_CASE_METHOD(workspace, "a stopped sweep keeps its trials, and --resume runs only the rest") {
  const std::string sweep = std::string{"--procs 1,2 --repeats 15"} + quick;
  const auto launcher = start(sweep);
  std::string file;
  REQUIRE(eventually([&] {
    for (const auto& each : launcher::entries_of(path("cotenant-results"))) {
      file = "cotenant-results/" + each.filename().string();
    }
    return read(file).find(R"("repeat":1)") != std::string::npos;
  }));
  const int signal = GENERATE(SIGINT, SIGKILL);
  kill(launcher->pid(), signal);
  REQUIRE(launcher->finish().status == 128 + signal);
  const std::string before = read(file).substr(0, read(file).rfind('\n'));
  CHECK(run_json("report " + file)["points"][0]["status"] == "incomplete");

  CHECK(trials_in(run_json(sweep + "--resume")) == 30);
  CHECK(read(file).starts_with(before));
  CHECK(launcher::entries_of(path("cotenant-results")).size() == 1);
}

TEST_CASE_METHOD(workspace, "a stopped run suggests --resume only if it has kept a file") {
  const bool saves = GENERATE(true, false);
  write("script", "echo >> runs");
  // The last word is the job's own, whatever it looks like.
  const auto launcher = start(std::string{saves ? "" : "--no-save=yes "} +
                              "--workload job --backend host --no-probe --repeats 1000 -- " +
                              "sh script " + (saves ? "--no-save" : "job"));
  REQUIRE(eventually([&] { return read("runs").size() > 5; }));
  kill(launcher->pid(), SIGINT);
  const std::string report = launcher->finish().output;
  CHECK_THAT(report, contains("incomplete"));
  CHECK((report.find("--resume") != std::string::npos) == saves);
}

TEST_CASE_METHOD(workspace, "a file cut anywhere resumes to the whole") {
  const std::string command_line = std::string{"compare --repeats 2 --results r.jsonl"} + quick;
  REQUIRE(run(command_line).status == 0);
  const std::string whole = read("r.jsonl");
  for (const std::size_t kept :
       {std::size_t{0}, std::size_t{9}, whole.find('\n'), whole.find("\"point\":1"),
        whole.find("comparison") + 9, whole.size() - 50, whole.size() - 1}) {
    write("r.jsonl", whole.substr(0, kept));
    const json printed = run_json(command_line + "--resume");
    CHECK(trials_in(printed) == 6);
    CHECK(printed["comparisons"].size() == 2);
    CHECK(run_json("report r.jsonl") == printed);
  }
}

TEST_CASE_METHOD(workspace, "a full disk stops the run, and what was written stays readable") {
  const std::string command_line = std::string{"--repeats 40 --results r.jsonl"} + quick;
  // The segment is a file too, so the results are padded until a size limit hits them first.
  const outcome result =
      shell("\"$launcher\" --repeats 1 --results r.jsonl" + std::string{quick} +
            ">/dev/null; head -c 2000000 /dev/zero | tr '\\0' ' ' >>r.jsonl; echo >>r.jsonl;"
            "ulimit -f $(($(stat -c %s r.jsonl) / 1024 + 6)); exec \"$launcher\" --resume " +
            command_line);
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains("cannot write r.jsonl") && contains("--resume"));
  CHECK_THAT(result.output, contains("total"));
  CHECK_FALSE(launcher::read_results(path("r.jsonl")).cut_short);
  CHECK(trials_in(run_json(command_line + "--resume")) == 40);
}

TEST_CASE_METHOD(workspace, "no file is overwritten or mixed unasked") {
  const std::string flag = GENERATE("--results", "--out", "--trace");
  write("mine.json", "precious");
  CHECK(run(flag + " mine.json" + quick).status == 2);
  if (flag == "--results") {
    CHECK(run(flag + " mine.json --resume" + quick).status == 2);
  }
  CHECK(read("mine.json") == "precious");
  CHECK(run(flag + " mine.json --overwrite" + quick).status == 0);
  CHECK(read("mine.json").starts_with('{'));
}

TEST_CASE_METHOD(workspace, "a run is resumed only with its own points and conditions") {
  REQUIRE(run(std::string{"--results r.jsonl"} + quick).status == 0);
  CHECK_THAT(run(std::string{"--results r.jsonl --resume --procs 2"} + quick).errors,
             contains("other points"));
  variables["CUDA_LAUNCH_BLOCKING"] = "1";
  CHECK_THAT(run(std::string{"--results r.jsonl --resume"} + quick).errors,
             contains("CUDA_LAUNCH_BLOCKING"));
}

TEST_CASE_METHOD(workspace, "a resumed run replaces its own outputs, and no others") {
  const std::string resuming = std::string{"--results r.jsonl --resume --repeats 1"} + quick;
  write("notes.md", "precious");
  CHECK(run(resuming + "--out own.md").status == 0);
  CHECK(run(resuming + "--out own.md").status == 0);
  CHECK(run(resuming + "--out notes.md").status == 2);
  CHECK(run(resuming + "--trace notes.md").status == 2);
  write("host", "a word of the first command, but no output of it");
  CHECK(run(resuming + "--out host").status == 2);
  CHECK(read("notes.md") == "precious");

  const std::string measured = read("r.jsonl");
  CHECK(run(resuming + "--out notes.md --overwrite").status == 0);
  CHECK(read("notes.md") != "precious");
  CHECK(read("r.jsonl").starts_with(measured));
  CHECK(read("r.jsonl").find(R"("type":"trial")", measured.size()) == std::string::npos);
}

TEST_CASE_METHOD(workspace, "a refused output stays refused when there was nothing to resume") {
  write("notes.md", "precious");
  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK(run(std::string{"--resume --out notes.md"} + quick).status == 2);
  }
  CHECK(read("notes.md") == "precious");
}

TEST_CASE_METHOD(workspace, "a pipe is refused as a results file") {
  REQUIRE(shell("mkfifo pipe").status == 0);
  const std::string flags = GENERATE("--results pipe", "--results pipe --resume");
  CHECK_THAT(run(flags + quick).errors, contains("not a regular file"));
}

TEST_CASE_METHOD(workspace, "a resumed run takes its new repeats, precision and observing") {
  const std::string flags = std::string{"--results r.jsonl --resume"} + quick;
  REQUIRE(run(flags + "--repeats 2").status == 0);
  const json resumed = run_json(flags + "--repeats 7 --target-ci 50% --observe off")["points"][0];
  CHECK(resumed["trials"].size() >= 7);
  CHECK(resumed["settings"]["observe"] == "off");
  CHECK(run_json(flags + "--target-ci 0.1%")["points"][0]["trials"].size() >=
        resumed["trials"].size());
  const std::string stored = read("r.jsonl");
  CHECK(stored.find(R"("piloted":false)", stored.find(R"("piloted":true)")) != std::string::npos);
}

TEST_CASE_METHOD(workspace, "a point that is no longer refused runs when it is resumed") {
  const std::string flags = std::string{"--results r.jsonl --resume --repeats 1"} + quick;
  REQUIRE(run(flags).status == 0);
  const auto lines = split(read("r.jsonl"), '\n');
  json point = parse_json(lines.at(1));
  point["refusal"] = "no memory";
  write("r.jsonl", lines[0] + '\n' + dump_json(point) + '\n');
  CHECK(run_json(flags)["points"][0]["status"] == "ok");
  CHECK(run_json("report r.jsonl")["points"][0]["status"] == "ok");
}

TEST_CASE_METHOD(workspace, "a resumed run takes its new timeout") {
  REQUIRE(run(std::string{"--results r.jsonl --repeats 1"} + quick).status == 0);
  const json resumed = run_json(std::string{"--results r.jsonl --resume --timeout 7min"} + quick);
  CHECK(resumed["points"][0]["settings"]["timeout"] == "420s");
  CHECK(run_json("report r.jsonl") == resumed);
}

TEST_CASE_METHOD(workspace, "pooled runs have their findings whichever of them probed") {
  const std::string flags = " --backend host --size 4Ki --duration 30ms --repeats 1";
  REQUIRE(run("--results bare.jsonl --no-probe" + flags).status == 0);
  REQUIRE(run("--results probed.jsonl" + flags).status == 0);
  CHECK(run_json("report bare.jsonl probed.jsonl")["points"][0]["findings"][0]["kind"] ==
        run_json("report probed.jsonl bare.jsonl")["points"][0]["findings"][0]["kind"]);
  CHECK_THAT(run("report bare.jsonl probed.jsonl --details").output,
             !contains("were not measured"));
}

TEST_CASE_METHOD(workspace, "a newer schema and a damaged record are refused by name") {
  write("new.jsonl", R"({"type":"header","schema":2,"version":"9.0"})"
                     "\n");
  CHECK_THAT(run("report new.jsonl").errors, contains("schema 2") && contains("9.0"));
  write("bad.jsonl", R"({"type":"header","schema":1})"
                     "\n"
                     R"({"type":"trial","point":5})"
                     "\n");
  const outcome result = run("report bad.jsonl");
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains("bad.jsonl:2:"));
}

TEST_CASE_METHOD(workspace, "a number that does not fit is refused, not wrapped") {
  const std::string cpus = GENERATE("4294967298", "1e118", "2.5");
  write("r.jsonl", R"({"type":"header","schema":1,"machine":{"cpus":)" + cpus + "}}\n");
  CHECK_THAT(run("report r.jsonl").errors, contains("r.jsonl:1: a value is not a whole number"));
}

TEST_CASE_METHOD(workspace, "a schema 1 file from a GPU opens whole") {
  std::filesystem::copy_file(source_file("tests/data/results/schema-1.jsonl"), path("old.jsonl"));
  const json printed = run_json("report old.jsonl");
  CHECK(trials_in(printed) == 15);
  CHECK(printed["machine"]["devices"][0]["units"] == 132);
  CHECK(printed["points"][2]["settings"]["stream-kind"] == "custom");
  CHECK(printed["points"][2]["qps"].get<double>() == Approx(7220).epsilon(0.005));
  CHECK(printed["points"][2]["latency_ms"]["p50"].get<double>() == Approx(0.554).epsilon(0.01));
  CHECK(printed["points"][2]["findings"][0]["kind"] == "context-switching");
  CHECK(printed["comparisons"][0]["verdict"] == "faster");
  CHECK(printed["comparisons"][1]["verdict"] == "same");
}

TEST_CASE_METHOD(workspace,
                 "the gate passes only when every point is matched and the loss is ruled out") {
  std::filesystem::copy_file(source_file("tests/data/results/schema-1.jsonl"), path("old.jsonl"));
  REQUIRE(
      shell(
          R"(sed 's/"window_s":0.3/"window_s":0.33/' old.jsonl >slower.jsonl; sed 's/"slices":1,/"slices":3,/' old.jsonl >other.jsonl)")
          .status == 0);
  CHECK(run("compare old.jsonl old.jsonl --fail-if-slower 5%").status == 0);
  CHECK(run("compare slower.jsonl old.jsonl --fail-if-slower 5%").status == 0);
  CHECK(run("compare old.jsonl slower.jsonl --fail-if-slower 5%").status == 3);
  CHECK(run("compare old.jsonl slower.jsonl --fail-if-slower 15%").status == 0);
  CHECK(run("compare old.jsonl other.jsonl --fail-if-slower 5%").status == 3);
}

}  // namespace
}  // namespace cotenant::testing
