#pragma once

#include <optional>
#include <vector>

#include "ipc/system/clock.hpp"
#include "model/results/requests.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::workloads::server {

/// Reads one streamed answer of OpenAI's completions or chat completions, which is server-sent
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

  /// When each chunk with text came. Most hold one token.
  std::vector<ipc::instant> chunks;
  std::optional<std::uint64_t> prompt_tokens;
  std::optional<std::uint64_t> answer_tokens;
  std::string error_text;  ///< What the server said, if it reported an error.

 private:
  void read_line(std::string_view line, ipc::instant time);
  void read_event(const json& event, ipc::instant time);

  std::string unread_;
  bool has_events_ = false;
  bool is_complete_ = false;
  std::optional<std::string> problem_;
};

}  // namespace cotenant::workloads::server
