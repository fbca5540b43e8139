// `launcher export`, and the exported script against a stand-in for the MPS daemon.

#include <csignal>

#include "tests/support/fleets.hpp"

namespace cotenant::testing {
namespace {

struct exported_script : with_fleet {
  exported_script() {
    place_awkward_fleet("", "sharing = 'mps'\n");
    write("serve", R"(#!/bin/bash
touch "$CUDA_MPS_PIPE_DIRECTORY/client-$$"
setsid sleep 600 &
printf '%s\0' "$@" "${GREETING-}" "${CUDA_VISIBLE_DEVICES-none}" >"draft-$1"
echo "$$" >>"starts-$1"
mv "draft-$1" "words-$1"
exec sleep 600
)");
    write("nvidia-smi", "#!/bin/sh\necho \"${CARD-NVIDIA H200}\"\n");
    REQUIRE(shell("chmod +x serve nvidia-smi").status == 0);
    REQUIRE(run("export r.jsonl --to shell --dir d --devices 1").status == 0);
    variables["PATH"] = fmt::format("{}:{}:{}", path().string(),
                                    source_file("tests/faulty").string(), variables["PATH"]);
    variables["MPS_JOURNAL"] = path("journal");
    variables["CUDA_VISIBLE_DEVICES"] = "3,5";
    variables["API_KEY"] = "a $ecret";
  }

  [[nodiscard]] std::unique_ptr<running_program> start_script() const {
    auto script =
        std::make_unique<running_program>(launcher::command{{path("d/run.sh")}, variables});
    REQUIRE(eventually([&] { return exists(path("words-8000")) && exists(path("words-8001")); }));
    return script;
  }
};

TEST_CASE_METHOD(exported_script, "the script passes every word on, and stops in order") {
  const auto script = start_script();
  std::vector<std::string> words{"8000", "key=a $ecret"};
  words.insert(words.end(), awkward_words.begin(), awkward_words.end());
  words.insert(words.end(), {"$x %y 'z'", "none", ""});
  CHECK(read("words-8000") == joined(words, {"\0", 1}));

  const int signal = GENERATE(SIGTERM, SIGKILL);
  kill(script->pid(), signal);
  CHECK(script->finish().status == (signal == SIGTERM ? 0 : 137));
  CHECK(
      (signal == SIGTERM ? processes().empty() : eventually([&] { return processes().empty(); })));
  const auto lines = split(trimmed(read("journal")), '\n');
  REQUIRE(lines.size() == 4);
  CHECK(split(lines[0], ' ').at(4) == "5");
  CHECK((lines[1].starts_with("terminate") && lines[2].starts_with("terminate") &&
         lines[3] == "quit"));
}

TEST_CASE_METHOD(exported_script,
                 "a replica that dies is restarted, and the daemon's death ends all") {
  const auto script = start_script();
  kill(std::stoi(read("starts-8001")), SIGKILL);
  CHECK(eventually([&] { return split(trimmed(read("starts-8001")), '\n').size() == 2; }));
  CHECK(split(trimmed(read("starts-8000")), '\n').size() == 1);

  kill(std::stoi(split(read("journal"), ' ').at(1)), SIGKILL);
  const outcome ended = script->finish();
  CHECK(ended.status == 1);
  CHECK_THAT(ended.errors,
             contains("is started again") && contains("the MPS daemon of gpu1 has ended"));
  CHECK(processes().empty());
}

TEST_CASE_METHOD(exported_script,
                 "the script starts nothing where it would not be what was evaluated") {
  const auto [change, cause] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"CARD='NVIDIA L4'", "planned for NVIDIA H200"},
       {"API_KEY=", "API_KEY: set this secret"},
       {"CUDA_VISIBLE_DEVICES=3", "too few devices"},
       {"MPS_FAULT=dead", "MPS daemon of gpu1"}}));
  const outcome result = shell(change + " d/run.sh");
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains(cause));
  CHECK_FALSE(exists(path("starts-8000")));
  CHECK(processes().empty());
}

TEST_CASE_METHOD(with_fleet, "export writes only what was evaluated, and loses no file") {
  place_awkward_fleet("", "sharing = 'mps'\n");
  for (const auto& [flags, cause] : std::vector<std::pair<std::string, std::string>>{
           {"r.jsonl --to hami", "needs MPS, which hami cannot express"},
           {"r.jsonl --to shell --devices 0,1", "give 1"},
           {"r.jsonl --to shell --gpus 2", "has only 1"},
           {"r.jsonl --to slurm --devices 1", "chooses them itself"},
           {"r.jsonl --to kubernetes --image mps=other", "share one container"},
           {"r.jsonl --to compose --image nobody=x", "no tenant"},
           {"upload --to shell", "hold no decision"}}) {
    const outcome result = run("export --dir d " + flags);
    CHECK(result.status == 2);
    CHECK_THAT(result.errors, contains(cause));
    CHECK_FALSE(exists(path("d")));
  }
  REQUIRE(run("export r.jsonl --to systemd --dir d --port 9000").status == 0);
  CHECK_THAT(read("d/endpoints.csv"), contains("mps,1,gpu1-mps-2,http://127.0.0.1:9001/,1"));
  CHECK_THAT(run("export r.jsonl --to systemd --dir d").errors, contains("exists"));
  place_awkward_fleet("--for hami");
  CHECK_THAT(run("export r.jsonl --to systemd --dir d --overwrite").errors,
             contains("has left cotenant-gpu1-mps.service"));
}

TEST_CASE_METHOD(with_fleet, "a machine gets only its own GPUs") {
  static_cast<void>(placed(member("a", "upload", "rate = 10\nspread = true")));
  REQUIRE(run("export r.jsonl --to systemd --dir d --gpus 2 --devices 7").status == 0);
  CHECK_THAT(read("d/cotenant-gpu2-a.service"),
             contains("CUDA_VISIBLE_DEVICES=7") && contains("Restart=on-failure"));
  CHECK_FALSE(exists(path("d/cotenant-gpu1-a.service")));
}

}  // namespace
}  // namespace cotenant::testing
