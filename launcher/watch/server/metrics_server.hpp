#pragma once

// The server of `watch --listen`. It is a module, so that nothing else needs prometheus-cpp.

#include <map>
#include <string>
#include <vector>

#include "model/support/immovable.hpp"

namespace cotenant::launcher {

struct gauge {
  struct sample {
    std::map<std::string, std::string> labels;
    double value = 0;
  };
  std::string name;
  std::string help;
  std::vector<sample> samples;
};

/// Serves /metrics from threads of its own.
class metrics_server : public immovable {
 public:
  /// Replaces all that is served.
  virtual void publish(const std::vector<gauge>& gauges) = 0;
  [[nodiscard]] virtual int port() const = 0;
};

}  // namespace cotenant::launcher

/// The caller owns the server. Null if it cannot listen on that address.
extern "C" cotenant::launcher::metrics_server* cotenant_serve_metrics(const char* address);
