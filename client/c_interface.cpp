// No exception crosses into C.

#include <cotenant.h>

#include "client/session.hpp"

struct cotenant_session {
  mutable cotenant::client::client_session inner;  // it records which settings were asked for
};

namespace {

std::string& last_error() {
  thread_local std::string text;
  return text;
}

template <class Result, class Call>
Result guarded(Result otherwise, Call call) noexcept {
  try {
    return call();
  } catch (const std::exception& error) {
    last_error() = error.what();
    return otherwise;
  }
}

}  // namespace

cotenant_session* cotenant_join() {
  return guarded<cotenant_session*>(nullptr, [] { return new cotenant_session; });
}

int cotenant_next(cotenant_session* session) {
  return guarded(0, [=] { return session != nullptr && session->inner.next() ? 1 : 0; });
}

void cotenant_leave(cotenant_session* session) { delete session; }

int cotenant_rank(const cotenant_session* session) {
  return guarded(-1, [=] { return session != nullptr ? session->inner.rank() : -1; });
}

const char* cotenant_setting(const cotenant_session* session, const char* name) {
  return guarded<const char*>(nullptr, [=] {
    return session != nullptr && name != nullptr ? session->inner.setting(name) : nullptr;
  });
}

const char* cotenant_field(const cotenant_session* session, const char* name) {
  return guarded<const char*>(nullptr, [=] {
    return session != nullptr && name != nullptr ? session->inner.field(name) : nullptr;
  });
}

const char* cotenant_error() { return last_error().c_str(); }
