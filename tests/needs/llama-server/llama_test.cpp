#include "tests/support/unmodified.hpp"

namespace cotenant::testing {
namespace {

struct llama : unmodified {
  llama() {
    REQUIRE(shell("python3 '" + source_file("tests/programs/tiny_model.py").string() + "' m.gguf")
                .status == 0);
  }

  [[nodiscard]] json load(const std::string& endpoint, const std::string& flags) const {
    return run_json(
        "--workload server --api openai --url http://127.0.0.1:{port}/v1/" + endpoint + ' ' +
        flags + for_programs +
        "-- llama-server -m m.gguf --port {port} --threads 1 --parallel 1")["points"][0];
  }

  /// The numbers of tokens that the server has logged after these words, for each request.
  [[nodiscard]] std::vector<int> logged(const std::string& words) const {
    std::vector<int> counts;
    for (const std::string& line : split(read("r.jsonl.log"), '\n')) {
      if (const auto at = line.find(words); at != std::string::npos) {
        counts.push_back(std::stoi(line.substr(line.find('/', at) + 1)));
      }
    }
    return counts;
  }
};

TEST_CASE_METHOD(
    llama, "llama-server is started, loaded and stopped, and the tokens are those that it counts") {
  write("t.csv", "time_ms,ContextTokens,GeneratedTokens\n0,40,12\n200,100,9\n400,7,30\n");
  const json point = load("completions", "--replay t.csv");
  CHECK(point["errors"] == 0);
  CHECK(point["tokens"] == json{{"answers", 3}, {"prompt", 147}, {"answer", 51}});
  // These count the chunks, whatever the server says in its answers.
  CHECK(point["first_token_ms"]["samples"] == 3);
  CHECK(point["token_gap_ms"]["samples"] == 48);
  // The first request only shows that it is ready.
  std::vector<int> generated = logged("  eval time =");
  generated.resize(4);
  CHECK(generated == std::vector{12, 12, 9, 30});
  CHECK(processes().empty());
}

TEST_CASE_METHOD(llama, "its chat completions are streamed too") {
  const json point =
      load("chat/completions", R"(--duration 500ms --request {"max_tokens":5,"ignore_eos":true})");
  CHECK(point["errors"] == 0);
  CHECK(point["tokens"]["answers"] > 0);
  CHECK(point["tokens"]["answer"] == 5 * point["tokens"]["answers"].get<int>());
  CHECK(point["tokens_per_s"] > 0);
}

}  // namespace
}  // namespace cotenant::testing
