#pragma once

// The sliced pipeline, which `add` and `matmul` share: a query uploads two float vectors, computes
// a third and downloads it, in slices that are dealt over streams.

#include <cstdint>
#include <optional>
#include <vector>

#include "model/settings/setting_spec.hpp"
#include "workloads/query_profile.hpp"

namespace cotenant::workloads {

enum class upload_mode : std::uint8_t { separate, joined };
constexpr auto names_of(upload_mode) { return names("separate", "joined"); }

enum class slice_rule : std::uint8_t { streams, automatic, count };
constexpr auto names_of(slice_rule) { return names("streams", "auto"); }

/// How many pieces a query is cut into.
struct slice_request {
  slice_rule rule = slice_rule::streams;
  std::optional<int> count;  ///< For `auto`, once it has been chosen.
};

/// The part of each query that the CPU computes.
struct host_share_request {
  bool is_automatic = false;
  std::optional<int> percent;  ///< For `auto`, once it has been chosen.

  [[nodiscard]] bool is_asked() const { return is_automatic || percent > 0; }
};

/// The device always has a part too.
constexpr int most_host_percent = 99;

/// The pipeline's own settings. spec/declarations.cpp gives each its name, default and limits.
struct sliced_settings {  // NOLINT(clang-analyzer-optin.performance.Padding): in the table's order
  int streams{};
  stream_kind kind{};
  std::vector<std::vector<stream_priority>> priorities;  ///< Lists, dealt over the workers.
  std::int64_t size{};
  slice_request slices;
  int taper{};
  issue_order order{};
  null_stream_op null_op{};
  memory_kind memory{};
  upload_mode uploads{};
  int inflight{};
  bool refill{};
  submit_mode submit{};
  host_share_request host_share;

  [[nodiscard]] bool makes_copies() const { return is_copied(memory); }
  [[nodiscard]] bool creates_streams() const { return is_created(kind); }
  [[nodiscard]] int slice_count() const { return slices.count.value_or(streams); }
  [[nodiscard]] bool slices_itself() const { return slices.rule == slice_rule::automatic; }
  /// The distinct streams that carry one query.
  [[nodiscard]] int streams_in_use() const;
};

std::vector<setting_spec> declare_sliced_settings();

/// What a workload computes on each slice.
struct slice_work {
  int kernels = 1;                    ///< Dependent kernels, back to back.
  int dependent_steps = 0;            ///< Multiply-adds that each thread does one after another.
  double operations_per_element = 1;  ///< In each kernel.
  std::int64_t grain = 1;             ///< Elements that must stay in one slice.
  bool has_resident_kernel = false;   ///< It can serve a ring.
  bool rereads_inputs = false;        ///< It reads them too often for mapped memory.
  /// 2 in fp16. The pipeline moves and checks words of 4 bytes, and those are its elements.
  int values_per_word = 1;
};

/// All that the pipeline reads, in one value.
struct pipeline_settings : settings, sliced_settings, slice_work {
  pipeline_settings(const model::settings& tenant, const slice_work& work)
      : model::settings(tenant), sliced_settings(tenant.own<sliced_settings>()), slice_work(work) {
    size /= values_per_word;
  }

  /// The elements at the end of the vectors that the CPU computes, and those before them.
  [[nodiscard]] std::int64_t host_elements() const;
  [[nodiscard]] std::int64_t device_elements() const { return size - host_elements(); }

  [[nodiscard]] query_demand demand() const;
  [[nodiscard]] issue_pattern pattern() const;
  /// The most slices that the other settings allow.
  [[nodiscard]] int most_slices() const;
};

/// A worker lays out every operation of every query in flight beforehand, at about 150 bytes each.
constexpr std::int64_t most_kernels_in_flight = 1 << 20;

}  // namespace cotenant::workloads
