#include "workloads/server/trace_columns.hpp"

#include <fmt/format.h>

#include "model/support/json.hpp"
#include "workloads/server/request_bodies.hpp"
#include "workloads/server/trace_prompts.hpp"

namespace cotenant::workloads::server {

trace_use use_in_requests(const tenant_settings& settings,
                          const std::vector<std::string>& columns) {
  const auto& own = settings.own<server_settings>();
  const request_bodies requests = read_request_bodies(own);
  trace_use use{.columns = command::columns_filling(own.url.value_or(""), columns)};
  // These stand outside any JSON string, where only some texts fit.
  std::set<std::size_t> unquoted;
  for (const request_body& body : requests.bodies) {
    for (const std::size_t column :
         command::columns_filling(body.is_data ? "" : body.text, columns)) {
      use.columns.insert(column);
      if (looks_like_json(body.text) &&
          !as_filled_json(body.text, canonical_name(columns[column]), "text")) {
        unquoted.insert(column);
      }
    }
  }
  const trace_prompts prompts{columns, requests.lacks_prompts, requests.lacks_lengths};
  use.columns.merge(prompts.columns_read());
  use.check = [prompts, unquoted, columns](const std::vector<std::string>& row) {
    prompts.check(row);
    for (const std::size_t column : unquoted) {
      if (row[column].find('"') != std::string::npos || !json::accept(row[column])) {
        throw input_error(fmt::format("its {} {} is no number, which the request needs there",
                                      printable(columns[column]), in_quotes(row[column])));
      }
    }
  };
  return use;
}

}  // namespace cotenant::workloads::server
