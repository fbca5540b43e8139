#include "workloads/server/header_placeholders.hpp"

#include <ranges>

#include <fmt/format.h>

#include "model/support/error.hpp"
#include "workloads/command/program_settings.hpp"
#include "workloads/server/server_settings.hpp"

namespace cotenant::workloads::server {

secrets take_headers(tenant_settings& settings) {
  secrets taken{.headers = settings.own<server_settings>().headers};
  for (const std::string& header : taken.headers) {
    require(header != concealed_header(header),
            fmt::format("header: {} has lost its value, which is never saved; give it again",
                        in_quotes(header)));
    const std::string key = header.substr(header.rfind(' ') + 1);
    const std::string placeholder = "{header:" + header.substr(0, header.find(':')) + '}';
    if (key.size() >= shortest_secret) {
      taken.values.emplace(placeholder, key);
      const auto hide = [&](std::string& text) { replace_whole_words(text, key, placeholder); };
      std::ranges::for_each(settings.own<command::program_settings>().command | std::views::drop(1),
                            hide);
      std::ranges::for_each(settings.env, hide);
    }
  }
  return taken;
}

}  // namespace cotenant::workloads::server
