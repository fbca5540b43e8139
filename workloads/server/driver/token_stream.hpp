#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ipc/system/clock.hpp"
#include "model/results/requests.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::workloads::server {

/// What a streamed answer held.
struct streamed_answer {
  /// For each of its choices, when each chunk came. Most chunks hold one token.
  std::vector<std::vector<ipc::instant>> choices;
  // These are the server's own counts.
  std::optional<std::uint64_t> prompt_tokens;
  std::optional<std::uint64_t> answer_tokens;
  std::uint64_t hidden_tokens = 0;  ///< Reasoning that is counted in the answer, but was not sent.
  std::uint64_t cached_tokens = 0;  ///< Of the prompt.

  [[nodiscard]] std::uint64_t chunks() const {
    std::uint64_t count = 0;
    for (const auto& choice : choices) {
      count += choice.size();
    }
    return count;
  }
};

/// Reads one answer of OpenAI's completions, chat completions or responses, which is server-sent
/// events:
///
///     data: {"choices": [{"text": " the"}]}
///     data: {"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 1}}
///     data: [DONE]
class token_stream {
 public:
  /// False if the stream is beyond repair.
  bool receive(std::string_view bytes, ipc::instant time);
  /// After the last byte: what is wrong with it, if anything.
  [[nodiscard]] std::optional<std::string> finish(ipc::instant time);
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }
  /// What the server said, if it reported an error.
  [[nodiscard]] const std::string& error_text() const { return error_text_; }

  [[nodiscard]] streamed_answer answer() const;

 private:
  /// A chunk without text may be a token, such as a part of a character, or may only keep the
  /// connection alive or end the choice. The server's count of tokens tells which.
  enum class chunk_kind : std::uint8_t { text, empty, closing };
  struct chunk {
    ipc::instant time;
    chunk_kind kind;
  };

  void read_line(std::string_view line, ipc::instant time);
  void read_event(const json& event, ipc::instant time);
  void read_choice(const json& choice, ipc::instant time);
  void read_usage(const json& usage);
  void add_chunk(std::uint64_t choice, chunk added);
  void fail(std::string_view said);

  std::map<std::uint64_t, std::vector<chunk>> choices_;
  std::size_t chunk_count_ = 0;
  streamed_answer counts_;
  bool has_sent_reasoning_ = false;
  std::string unread_;
  bool is_error_event_ = false;
  bool has_events_ = false;
  bool is_complete_ = false;
  std::optional<std::string> problem_;
  std::string error_text_;
};

}  // namespace cotenant::workloads::server
