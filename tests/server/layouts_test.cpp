// Datasets of prompts and servers' streams in their public layouts, with made-up contents.

#include "model/support/json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"
#include "workloads/server/driver/llm_requests.hpp"
#include "workloads/server/driver/token_stream.hpp"
#include "workloads/server/prompt_records.hpp"
#include "workloads/server/request_bodies.hpp"

namespace cotenant::testing {
namespace {

using namespace workloads::server;

struct prompt_files : workspace {
  [[nodiscard]] request_bodies bodies_in(const std::string& text) const {
    write("prompts", text);
    return read_request_bodies({.request = path("prompts"), .api = api_kind::openai});
  }

  /// What an endpoint is sent for the last of them, without the keys that make it stream.
  static json last_sent(const request_bodies& file, const std::string& endpoint) {
    const auto& [text, is_data] = file.bodies.back();
    std::set<std::string> unused;
    json body = is_data ? parse_json(text) : bodies_of(parse_json(text), true, unused).bodies.at(0);
    llm_requests{"http://host/v1/" + endpoint}.complete(body, 0);
    body.erase("stream");
    body.erase("stream_options");
    return body;
  }
};

TEST_CASE_METHOD(prompt_files, "each layout of prompts gives its text, and names what is left") {
  const auto [text, prompt,
              unused] = GENERATE(Catch::Generators::table<std::string, std::string, std::string>({
      {"\xef\xbb\xbf"
       "Who?\r\n\r\nWhy, {port}?\r\n",
       "Why, {port}?", ""},
      {"[INST] Who? [/INST]\n[INST] Why? [/INST]\n", "[INST] Why? [/INST]", ""},
      {R"(["Who?", "Why?"])", "Why?", ""},
      {"\"act\",\"prompt\"\n\"Poet\",\"Who?\"\n\"Cook\",\"Why,\nthen?\"\n", "Why,\nthen?", "act"},
      {"Questions of Monday;\nID;Question\n1;Who?\n2;Why?\n", "Why?", "ID"},
      {"[\n {\n  \"instruction\": \"Sum up.\",\n  \"input\": \"A tale.\",\n  \"output\": \"No.\"\n "
       "}\n]",
       "Sum up.\n\nA tale.", "output"},
      {R"({"instruction": "Why?", "context": "", "response": "So.", "category": "qa"})", "Why?",
       "category response"},
      {R"({"prompts": ["Who?", "Why?"], "max_tokens": 2})", "Why?", ""},
      {R"([{"prompt": "Why, {port}?", "topic": "ports"}])", "Why, {port}?", "topic"},
      {R"({"system": "Be kind.", "prompt": "Why?"})", "Be kind.\n\nWhy?", ""},
      {R"({"model": "old", "reasoning": "Hm.", "question": "Why?"})", "Why?", "model reasoning"},
      {R"({"custom_id": "a", "params": {"max_tokens": 3, "messages": [{"role": "user", "content": "Why?"}]}})",
       "Why?", "custom_id"},
      {R"({"question": "Why?", "answer": "#### 4"})", "Why?", "answer"},
      {R"({"task_id": "T/0", "prompt": "def f():", "test": "assert f"})",
       "def f():", "task_id test"},
      {R"({"input": "Why?", "context": "A tale.", "answers": ["So."], "length": 9})",
       "Why?\n\nA tale.", "answers length"},
      {R"({"id": "n.1", "system_prompt": "Be brief.", "question": "Why?", "response": "So."})",
       "Be brief.\n\nWhy?", "id response"},
      {R"({"prompt": "Why?", "prompt_id": "f0", "messages": [{"content": "Why?", "role": "user"}, {"content": "So.", "role": "assistant"}]})",
       "Why?", "prompt prompt_id"},
      {R"({"conversation_id": "c", "turn": 2, "conversation": [{"role": "user", "content": "Who?"}, {"role": "assistant", "content": "I."}, {"role": "user", "content": "Why?"}]})",
       "Who?\n\nI.\n\nWhy?", "conversation_id turn"},
      {R"({"uid": "u", "turns": [{"content": "Why?"}]})", "Why?", "uid"},
      {R"({"data": [{"payload": [{"model": "m", "prompt": "Why?"}]}]})", "Why?", ""},
      {R"({"features": [], "rows": [{"row_idx": 0, "row": {"text": "Why?"}}]})", "Why?",
       "features row_idx"},
  }));
  CAPTURE(text);
  const request_bodies file = bodies_in(text);
  CHECK(last_sent(file, "completions")["prompt"] == prompt);
  CHECK(joined({file.unused.begin(), file.unused.end()}, " ") == unused);
}

TEST_CASE_METHOD(prompt_files, "a file whose prompts cannot be found is refused") {
  const auto [text, cause] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"{\"frage\": \"Wer?\"}\n{\"frage\": \"Wo?\"}\n", "if \"frage\" does, rename it prompt"},
       {"{\"id\": 1, \"chosen\": \"Human: Who?\"}\n{\"id\": 2, \"chosen\": \"Human: Why?\"}\n",
        "which key holds the prompt"},
       {"{\"prompt\": \"Who?\"}\n{\"prompt\": \"Why?\"\n", "line 2: it is no JSON object"},
       {"{\"prompt\": \"Who?\"}\n{'prompt': 'Why?'}\n", "line 2: it is not valid JSON"},
       {"{\"text\": \"Who?\"}\n{\"text\": \"Why?\", \"output_len\": \"ten\"}\n",
        "line 2: its output_len"},
       {"{\"conversations\": [\"Who?\"]}", "no list of objects with a role"},
       {"[\n \"Who?\",\n \"Why?\",\n]\n", "line 1: it looks like JSON"},
       {"{\"prompt\": \"Who?\"}\n{\"output_tokens\": 2}\n", "line 2: some records have a prompt"},
       {"{\"prompt\": \"Who?\"}\n{\"prompt\": null}\n", "line 2: its prompt is empty"},
       {"Mine:\n{\"prompt\": \"Who?\"}\n", "line 2: it looks like JSON"},
       {"id,prompt\n1,Who?\n2,Why?\n3,Why, then?\n", "line 4: it has more cells"},
       {std::string{"PAR1\0", 5}, "not text"}}));
  CAPTURE(text);
  CHECK_THROWS_WITH(bodies_in(text), contains(cause));
}

TEST_CASE_METHOD(prompt_files, "a body takes the form of the endpoint, and keeps its options") {
  const request_bodies file =
      bodies_in(R"({"prompt": "Why?", "n": 2, "own_option": 1, "max_tokens": 9})");
  const auto sorted = [&](const std::string& endpoint) {
    return nlohmann::json(last_sent(file, endpoint)).dump();
  };
  CHECK(sorted("chat/completions?api-version=1") ==
        R"({"max_tokens":9,"messages":[{"content":"Why?","role":"user"}],"n":2,"own_option":1})");
  CHECK(sorted("responses") == R"({"input":"Why?","max_output_tokens":9,"n":2,"own_option":1})");
  CHECK(sorted("generate") == R"({"max_tokens":9,"n":2,"own_option":1,"prompt":"Why?"})");
}

TEST_CASE_METHOD(prompt_files,
                 "a file's only body keeps its placeholders and its server's own keys") {
  const request_bodies file = bodies_in(R"({"prompt": "Translate {text}.", "user": "me"})");
  CHECK_FALSE(file.bodies.at(0).is_data);
  CHECK(last_sent(file, "completions")["user"] == "me");
}

/// Each event comes a millisecond after the one before.
token_stream stream_of(const std::vector<std::string>& events) {
  token_stream stream;
  for (ipc::instant time; const std::string& event : events) {
    stream.receive((event.starts_with('{') ? "data: " : "") + event + "\r\n\r\n",
                   time += std::chrono::milliseconds{1});
  }
  return stream;
}

TEST_CASE("each server's way to report an error inside a stream is an error") {
  const std::string event = GENERATE(
      R"(error: {"code": 500, "message": "no room"})", "event: error\ndata: no room",
      R"({"error": "no room", "error_type": "overloaded"})", R"({"error": {"message": "no room"}})",
      R"({"object": "error", "message": "no room"})", R"({"type": "error", "message": "no room"})",
      R"({"choices": [{"text": "", "finish_reason": "abort", "stop_reason": "no room"}]})",
      R"({"type": "response.failed", "response": {"error": {"message": "no room"}}})");
  token_stream stream =
      stream_of({R"({"choices": [{"text": "a"}], "error": null})", event, "data: [DONE]"});
  CHECK(stream.finish({}) == "an error in the stream");
  CHECK_THAT(stream.error_text(), contains("no room"));
}

TEST_CASE("chunks without text are tokens only as far as the server counts them") {
  const auto [tokens, chunks] =
      GENERATE(std::pair{2U, 2U}, std::pair{3U, 3U}, std::pair{4U, 4U}, std::pair{9U, 4U});
  token_stream stream = stream_of(
      {": keep-alive", R"({"choices": [], "prompt_filter_results": []})",
       R"({"choices": [{"delta": {"role": "assistant", "content": ""}}]})",
       R"({"choices": [{"delta": {"reasoning_content": "a"}}]})",
       R"({"choices": [{"delta": {"content": ""}}]})",
       R"({"choices": [{"delta": {"content": "b"}}]})",
       R"({"choices": [{"delta": {}, "finish_reason": "stop"}]})",
       R"({"usage": {"completion_tokens_details": {"reasoning_tokens": 1}, "completion_tokens": )" +
           std::to_string(tokens) + "}}"});
  CHECK_FALSE(stream.finish({}));
  CHECK(stream.answer().chunks() == chunks);
  CHECK(stream.answer().choices.at(0).at(0) == ipc::instant{std::chrono::milliseconds{4}});
  CHECK(stream.answer().hidden_tokens == 0);
}

TEST_CASE("a stream of /v1/responses gives its tokens and its hidden reasoning") {
  std::vector<std::string> events{
      "event: response.created\ndata: {\"type\": \"response.created\", \"response\": {\"usage\": "
      "null, \"error\": null}}",
      R"({"type": "response.output_text.delta", "delta": "a"})",
      R"({"type": "response.output_text.delta", "delta": "b"})",
      R"({"type": "response.output_text.done", "text": "ab"})"};
  CHECK(stream_of(events).finish({}) == "a stream that broke off before its end");
  events.emplace_back(
      R"({"type": "response.incomplete", "response": {"usage": {"input_tokens": 7, )"
      R"("input_tokens_details": {"cached_tokens": 4}, "output_tokens": 12, "output_tokens_details": {"reasoning_tokens": 10}}}})");
  token_stream stream = stream_of(events);
  CHECK_FALSE(stream.finish({}));
  CHECK(stream.answer().chunks() == 2);
  CHECK(stream.answer().prompt_tokens == 7);
  CHECK(stream.answer().cached_tokens == 4);
  CHECK(stream.answer().hidden_tokens == 10);
}

}  // namespace
}  // namespace cotenant::testing
