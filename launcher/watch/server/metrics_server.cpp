#include "launcher/watch/server/metrics_server.hpp"

#include <exception>
#include <memory>
#include <mutex>
#include <utility>

#include <prometheus/collectable.h>
#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>

namespace cotenant::launcher {
namespace {

/// A registry would keep the series of processes that have gone.
class latest_families final : public prometheus::Collectable {
 public:
  std::vector<prometheus::MetricFamily> Collect() const override {
    const std::scoped_lock lock{guard_};
    return families_;
  }

  void replace(std::vector<prometheus::MetricFamily> families) {
    const std::scoped_lock lock{guard_};
    families_ = std::move(families);
  }

 private:
  mutable std::mutex guard_;
  std::vector<prometheus::MetricFamily> families_;
};

class prometheus_server final : public metrics_server {
 public:
  explicit prometheus_server(const std::string& address)
      : exposer_({"listening_ports", address, "num_threads", "4", "request_timeout_ms", "5000"}) {
    exposer_.RegisterCollectable(latest_);
  }

  void publish(const std::vector<gauge>& gauges) override {
    std::vector<prometheus::MetricFamily> families;
    for (const gauge& each : gauges) {
      families.push_back({each.name, each.help, prometheus::MetricType::Gauge, {}});
      for (const gauge::sample& sample : each.samples) {
        prometheus::ClientMetric& metric = families.back().metric.emplace_back();
        metric.gauge.value = sample.value;
        for (const auto& [name, value] : sample.labels) {
          metric.label.push_back({name, value});
        }
      }
    }
    latest_->replace(std::move(families));
  }

  [[nodiscard]] int port() const override { return exposer_.GetListeningPorts().front(); }

 private:
  std::shared_ptr<latest_families> latest_ = std::make_shared<latest_families>();
  prometheus::Exposer exposer_;
};

}  // namespace
}  // namespace cotenant::launcher

cotenant::launcher::metrics_server* cotenant_serve_metrics(const char* address) {
  try {
    return new cotenant::launcher::prometheus_server{address};
  } catch (const std::exception&) {
    return nullptr;
  }
}
