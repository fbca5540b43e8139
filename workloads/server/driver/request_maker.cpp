#include "workloads/server/driver/request_maker.hpp"

#include <fmt/format.h>

#include "model/support/json.hpp"
#include "workloads/server/prompt_records.hpp"

namespace cotenant::workloads::server {

request_maker::request_maker(const driver_site& site)
    : own_(site.settings.own<server_settings>()),
      placeholders_(command::placeholders_of(site.settings, site.contract.rank,
                                             site.variables.at(port_variable))),
      requests_(read_request_bodies(own_)),
      llm_(filled(own_.url.value_or(""))),
      // Replicas start at different places, as they would behind a load balancer.
      next_body_(requests_.bodies.size() * static_cast<std::size_t>(site.contract.rank) /
                 static_cast<std::size_t>(site.contract.procs)) {
  if (!requests_.checksum.empty() &&
      requests_.checksum != site.settings.inputs.checksums.at("request")) {
    throw std::runtime_error("the file of requests has changed since the run began");
  }
  begin_window(site.contract);
  if (!trace_ && own_.api == api_kind::plain) {
    for (std::size_t body = 0; body < std::max<std::size_t>(requests_.bodies.size(), 1); ++body) {
      fixed_.push_back(build(body, 0));
    }
  }
}

void request_maker::begin_window(const ipc::contract& contract) {
  llm_.forget_prefixes();
  if (contract.trace) {
    trace_.emplace(*contract.trace);
    trace_prompts_.emplace(contract.trace->columns, requests_.lacks_prompts,
                           requests_.lacks_lengths);
  }
}

std::optional<std::string> request_maker::cell(const std::string& column, std::uint64_t row) const {
  const auto index = trace_ ? trace_->column(column) : std::nullopt;
  return trace_ && index ? std::optional<std::string>{trace_->cell(row, *index)} : std::nullopt;
}

void request_maker::complete_from_trace(json& body, std::uint64_t row) const {
  if (trace_ && trace_prompts_) {
    std::vector<std::string> cells;
    while (cells.size() < trace_->columns().size()) {
      cells.emplace_back(trace_->cell(row, cells.size()));
    }
    trace_prompts_->complete(body, cells);
  }
}

made_request request_maker::build(std::size_t body, std::uint64_t row) {
  made_request request;
  request.is_streamed = own_.api == api_kind::openai;
  request.url = command::filled_in(own_.url.value_or(""), [&](const std::string& name) {
    const auto own = placeholders_(name);
    const auto field = own ? std::nullopt : cell(name, row);
    return field ? http_client::escaped(*field) : own;
  });
  if (requests_.bodies.empty()) {
    return request;
  }
  auto [text, is_data] = requests_.bodies[body];
  if (!is_data) {
    text = filled_body(text, [&](const std::string& name) {
      const auto own = placeholders_(name);
      return own ? own : cell(name, row);
    });
  }
  if (own_.api == api_kind::openai) {
    std::set<std::string> unused;  // planning has named them
    json object =
        is_data ? parse_json(text) : bodies_of(parse_json(text), true, unused).bodies.at(0);
    object.update(parse_json(own_.request_options.value_or("{}")));
    complete_from_trace(object, row);
    request.asked = llm_.complete(object, trace_ ? row / trace_->size() : 0);
    text = dump_json(object);
  }
  request.body = std::make_shared<const std::string>(std::move(text));
  return request;
}

made_request request_maker::make(std::uint64_t row) {
  if (!fixed_.empty()) {
    return fixed_[next_body_++ % fixed_.size()];
  }
  const std::size_t turn = trace_ ? row % trace_->size() : next_body_++;
  try {
    return build(turn % std::max<std::size_t>(requests_.bodies.size(), 1), row);
  } catch (const input_error& error) {
    throw std::runtime_error(fmt::format("request {} cannot be made: {}", turn + 1, error.what()));
  }
}

}  // namespace cotenant::workloads::server
