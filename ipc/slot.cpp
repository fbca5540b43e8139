#include "ipc/slot.hpp"

#include <algorithm>
#include <stdexcept>

namespace cotenant::ipc {

void slot::enter(phase next) const {
  state_->reached.store(static_cast<std::uint32_t>(next), std::memory_order_release);
}

void slot::write(std::string_view text) const {
  std::ranges::copy(text, text_.begin());
  state_->text_bytes.store(text.size(), std::memory_order_release);
}

void slot::finish(std::string_view report) const {
  if (report.size() > text_.size()) {
    throw std::length_error("its report does not fit the shared segment");
  }
  write(report);
  enter(phase::done);
}

void slot::fail(std::string_view cause) const {
  write(cause.substr(0, text_.size()));
  state_->failed.store(1, std::memory_order_release);
}

phase slot::reached() const {
  const std::uint32_t value = state_->reached.load(std::memory_order_acquire);
  return value <= static_cast<std::uint32_t>(phase::done) ? static_cast<phase>(value)
                                                          : phase::starting;
}

std::optional<std::string> slot::failure() const {
  if (state_->failed.load(std::memory_order_acquire) == 0) {
    return std::nullopt;
  }
  return text();
}

std::string slot::text() const {
  return {text_.data(),
          std::min<std::size_t>(state_->text_bytes.load(std::memory_order_acquire), text_.size())};
}

}  // namespace cotenant::ipc
