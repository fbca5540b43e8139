#include "analysis/causes/request_cautions.hpp"

namespace cotenant::analysis {

std::vector<std::string> request_cautions(const group_summary& group) {
  std::vector<std::string> all;
  if (group.has_many_errors()) {
    all.emplace_back(
        "Over 1% of the requests got no good answer, so the p99 of the others is only a lower "
        "bound.");
  }
  if (group.generator && group.generator->is_saturated()) {
    all.emplace_back(
        "The load generator was the limit: it used all of a CPU, so the server may be faster than "
        "this. Each of --procs has a generator of its own.");
  }
  if (group.generator && group.generator->held_back > 0) {
    all.emplace_back(
        "The load generator had max-inflight requests out, and held further arrivals back. Their "
        "wait is in the latencies.");
  }
  if (group.tokens && group.tokens->uncounted_answers > 0) {
    all.emplace_back(
        "The server gave no counts of tokens, so each chunk of an answer is taken for one.");
  } else if (group.tokens && 4 * group.tokens->answer_tokens >
                                 5 * (group.tokens->gaps.count() + (group.tokens->answers * 2))) {
    all.emplace_back(
        "The server sends several tokens at a time, so the gaps are those between its chunks.");
  }
  return all;
}

}  // namespace cotenant::analysis
