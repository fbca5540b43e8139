// What an LLM server is sent, and what the report says of its answers.

#include <set>

#include <fmt/format.h>

#include "tests/support/unmodified.hpp"

namespace cotenant::testing {
namespace {

struct llm : unmodified {
  /// It loads tests/programs/llm_server.py, for which a word is a token.
  [[nodiscard]] outcome load(const std::string& endpoint, const std::string& flags,
                             const std::string& options = "") const {
    return shell(fmt::format(
        "cp '{}'/{{prompts/*,traces/*,programs/llm_server.py}} .; \"$launcher\" --workload "
        "server --api openai --url 'http://127.0.0.1:{{port}}/v1/{}' --overwrite --format json {} "
        "{} "
        "-- python3 llm_server.py {{port}} --log sent --first-ms 1 --step-ms 1 {}",
        source_file("tests").string(), endpoint, for_programs, flags, options));
  }

  [[nodiscard]] json point(const std::string& endpoint, const std::string& flags,
                           const std::string& options = "") const {
    const outcome result = load(endpoint, flags, options);
    INFO(result.errors);
    REQUIRE(!result.output.empty());
    return result.printed()["points"][0];
  }

  [[nodiscard]] std::vector<json> sent() const {
    std::vector<json> bodies;
    for (const std::string& line : split(trimmed(read("sent")), '\n')) {
      bodies.push_back(parse_json(line));
    }
    return bodies;
  }
};

TEST_CASE_METHOD(llm, "a file's prompts and lengths are sent, and its other keys are named") {
  const auto [file, prompt, tokens, unused] =
      GENERATE(Catch::Generators::table<std::string, std::string, int, std::string>(
          {{"turns.jsonl", "Now make it rhyme.", 64, "category question_id "},
           {"batch.jsonl", "Spell giraffe backwards.", 7, "custom_id method url "},
           {"with-lengths.jsonl", "List four kinds of cloud.", 5, ""},
           {"conversations.json", "Name three rivers of Spain.", 9, "id "}}));
  const json report =
      load(
          "chat/completions",
          R"(--duration 500ms --inflight 4 --request-options '{"model":"mine"}' --request )" + file)
          .printed();
  const json second = [&, prompt = prompt] {
    const auto bodies = sent();
    const auto found = std::ranges::find(bodies, json(prompt), [](const json& body) {
      return body.at("messages").back().at("content");
    });
    return found != bodies.end() ? *found : json::object();
  }();
  CHECK(second.value("max_tokens", 0) == tokens);
  CHECK(second.value("model", "") == "mine");
  std::string names;
  for (const json& each : report["unused_inputs"]) {
    CHECK(each["file"] == file);
    CHECK_FALSE(second.contains(each["name"]));
    names += each["name"].get<std::string>() + ' ';
  }
  CHECK(names == unused);
}

TEST_CASE_METHOD(llm, "default and generated prompts differ within and between runs") {
  const std::string flags = GENERATE(
      "--duration 200ms", "--replay other-length-names.csv --replay-times s --replay-speed 10");
  for (int run = 0; run < 2; ++run) {
    REQUIRE(load("completions", flags).status == 0);
  }
  std::set<std::string> beginnings;
  for (const json& body : sent()) {
    CHECK(beginnings.insert(body["prompt"].dump().substr(0, 40)).second);
  }
}

TEST_CASE_METHOD(llm, "a trace's lengths and texts are sent, whatever its columns are called") {
  CHECK(point("completions",
              "--replay other-length-names.csv --replay-times s --replay-speed 10")["tokens"] ==
        json{{"answers", 4}, {"prompt", 1270}, {"answer", 33}});
  CHECK(point("chat/completions",
              "--replay with-text.jsonl --replay-times ms --replay-speed 10")["tokens"] ==
        json{{"answers", 3}, {"prompt", 17}, {"answer", 18}});
  CHECK_THAT(read("sent"),
             contains("Why is the sea salty?") && contains("What is a comet made of?"));

  const json fixed =
      load(
          "completions",
          R"(--replay other-length-names.csv --replay-times s --replay-speed 10 --request '{"max_tokens":2}')")
          .printed();
  CHECK(fixed["unused_inputs"] ==
        json::array({{{"file", "other-length-names.csv"}, {"name", "num_decode_tokens"}}}));
}

TEST_CASE_METHOD(llm, "equal hash_ids share a prefix, also where the server takes no token ids") {
  const std::string options = GENERATE("", "--text-only");
  CHECK(point("completions", "--replay shared-prefixes.jsonl --replay-times ms",
              options)["errors"] == 0);
  std::vector<std::vector<std::string>> prompts;
  for (const json& body : sent()) {
    const json& prompt = body["prompt"];
    prompts.push_back(prompt.is_string() ? split(prompt.get<std::string>(), ' ')
                                         : split(prompt.dump(), ','));
  }
  const auto shared = [&](std::size_t from_end) {
    const auto& first = *(prompts.end() - 3);
    return std::ranges::mismatch(first, prompts.at(prompts.size() - from_end)).in1 - first.begin();
  };
  CHECK(shared(2) >= 1024);
  CHECK(shared(2) < 1034);
  CHECK(shared(1) < 10);
  CHECK(shared(4) < 10);  // the request that showed it to be ready
}

TEST_CASE_METHOD(llm, "a bad cell is refused before the server starts") {
  write("t.csv", "time_ms,output_length,n\n0,4,1\n5,many,2\n9,4,x\n");
  CHECK_THAT(load("completions", "--replay t.csv").errors,
             contains("line 3: its output_length \"many\""));
  CHECK_THAT(load("completions", R"(--replay t.csv --request '{"max_tokens":{n}}')").errors,
             contains("line 4: its n \"x\" is no number"));
  std::filesystem::resize_file(path("t.csv"), std::uintmax_t{2} << 30U);
  CHECK_THAT(load("completions", "--replay t.csv").errors, contains("too large"));
  CHECK(read("sent").empty());
}

constexpr const char* twelve =
    R"( --rate 12 --arrival uniform --duration 1s --request '{"prompt":"hi","max_tokens":20)";

TEST_CASE_METHOD(llm, "an answer that is aborted inside its stream is an error") {
  const json aborted = point("completions", twelve + std::string{"}'"}, "--errors 3");
  CHECK(aborted["errors"] == 4);
  CHECK(aborted["tokens"]["answers"] == 8);
}

TEST_CASE_METHOD(llm, "tokens without text, and those of several choices, each have their gap") {
  const auto [more, options, choices] =
      GENERATE(Catch::Generators::table<std::string, std::string, int>(
          {{"}'", "--empty", 1}, {",\"n\":3}'", "", 3}, {"}'", "--hidden 30", 1}}));
  const json timed = point("completions", twelve + more, "--step-ms 10 " + options);
  CHECK(timed["token_gap_ms"]["samples"] == 12 * 19 * choices);
  CHECK(timed["token_gap_ms"]["mean"].get<double>() == Approx(10).epsilon(0.4));
  const std::string notes = timed["warnings"].dump();
  CHECK_THAT(notes, !contains("several tokens at a time") && !contains("ignored the length"));
  CHECK((notes.find("30.0 reasoning tokens") != std::string::npos) == (options == "--hidden 30"));
}

TEST_CASE_METHOD(llm, "a buffered stream has no gaps, and meets no target for them") {
  const auto [limit, verdict] = GENERATE(std::pair{"5ms", "missed"}, std::pair{"1s", "undecided"});
  const json held = point("completions", twelve + std::string{"}' --slo-token-gap "} + limit,
                          "--hold --step-ms 10");
  CHECK(held["slo_verdict"] == verdict);
  CHECK(held["token_gap_ms"].dump().find("p99\":0") == std::string::npos);
  CHECK_THAT(held["warnings"].dump(), contains("The stream is buffered"));
}

TEST_CASE_METHOD(llm, "a server that cuts prompts or answers is said to, and meets no target") {
  const auto [options, note] =
      GENERATE(std::pair{"", "Unverified"}, std::pair{"--context 256", "cut 100% of the prompts"},
               std::pair{"--longest 2", "ignored the length of 100%"});
  const json cut =
      point("completions",
            "--replay shared-prefixes.jsonl --replay-times ms --replay-speed 10 --duration 1200ms "
            "--slo first-token:p50=10s",
            options);
  CHECK(cut["slo_verdict"] == (*options == '\0' ? "met" : "undecided"));
  CHECK_THAT(cut["warnings"].dump(), contains(note));
}

TEST_CASE_METHOD(llm, "answers that outlast the window keep their token figures") {
  const json slow =
      point("completions",
            R"(--inflight 4 --duration 500ms --request '{"prompt":"hi","max_tokens":150}')",
            "--step-ms 10");
  CHECK(slow["tokens_per_s"].get<double>() == Approx(400).epsilon(0.5));
  CHECK(slow["token_gap_ms"]["samples"] > 0);
}

TEST_CASE_METHOD(llm, "a server that hangs up after each stream has no errors") {
  const json figures =
      point("completions", R"(--duration 300ms --request '{"max_tokens":2}')", "--hang-up");
  CHECK(figures["errors"] == 0);
  CHECK(figures["tokens"]["answers"] > 0);
}

TEST_CASE_METHOD(unmodified, "a POST whose connection is dropped fails, and is not sent again") {
  const json point = run_json(serving(
      R"(--request {"a":1,"token":"planted"} --rate 20 --arrival uniform --duration 1s --url http://127.0.0.1:{port}/?key=planted2)",
      "--notes notes --fault drop --after 1 --every 5"))["points"][1];
  CHECK(point["errors"] == 4);
  CHECK_THAT(point["error_details"].dump(), contains("closed the connection without an answer"));
  CHECK_THAT(read("notes"), contains(R"(/?key=planted2 None {"a":1,"token":"planted"})"));
  CHECK_THAT(read("r.jsonl") + read("r.jsonl.log"), !contains("planted"));
}

TEST_CASE_METHOD(unmodified, "HTTPS trusts a private authority only once it is named") {
  static_cast<void>(serving(""));
  REQUIRE(shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
                "-subj /CN=test "
                "-addext subjectAltName=IP:127.0.0.1 -keyout own.pem -out authority.pem && cat "
                "authority.pem >> own.pem")
              .status == 0);
  const std::string command =
      std::string{
          "--workload server --url https://127.0.0.1:{port}/ --overwrite --duration 500ms"} +
      for_programs +
      "--format json -- python3 server.py {port} --certificate own.pem --fault drop --after 1 "
      "--every 2";
  CHECK_THAT(run(command).errors, contains("set SSL_CERT_FILE"));
  variables["SSL_CERT_FILE"] = path("authority.pem");
  CHECK(run(command).printed()["points"][0]["qps"] > 0);
}

}  // namespace
}  // namespace cotenant::testing
