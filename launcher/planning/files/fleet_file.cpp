#include "launcher/planning/files/fleet_file.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "launcher/planning/files/toml_settings.hpp"
#include "model/settings/codecs.hpp"
#include "model/support/input_file.hpp"

namespace cotenant::launcher {
namespace {

/// A text, or an array of texts.
std::vector<std::string> texts_of(const toml::node& node) {
  const auto one = [](const toml::node& each) { return std::string{trimmed(text_of(each))}; };
  return node.is_array() ? analysis::mapped(*node.as_array(), one) : std::vector{one(node)};
}

const toml::array& array_of_tables(const std::string& key, const toml::node& node) {
  require(node.is_array(), fmt::format("each {0} starts with [[{0}]], in double brackets", key));
  return *node.as_array();
}

void read_fleet_setting(const source_lines& source, choice_list& into, const std::string& key,
                        const toml::node& value, std::vector<std::string> others) {
  constexpr auto chosen_by_place =
      names("procs", "devices", "cus", "cu-mask", "mps-percent", "mps-priority", "source");
  require(std::ranges::count(chosen_by_place, key) == 0, key + ": place chooses it; leave it out");
  require(key != "start-delay",
          "start-delay: the tenants of a fleet all run at once; leave it out");
  read_setting(source, into, key, value, std::move(others));
  for (const setting_choice& each : into) {
    require(each.values.size() == 1, each.label() + ": a fleet has no axes; give one value");
  }
  require(into.first_values().rate.rule != rate_rule::most,
          "rate: give the rate that the service gets; the report says at which it would break");
}

gpu_kind read_kind(const toml::node& node) {
  gpu_kind kind;
  for_each_key(node, [&](const std::string& key, const toml::node& value) {
    if (key == "name") {
      kind.name = trimmed(text_of(value));
    } else if (key == "count") {
      kind.count = codec::parse_as(key, codec::integer{0, 1'000'000}, text_of(value));
    } else if (key == "price") {
      kind.price = codec::parse_as(key, codec::real_number{0, 1e9}, text_of(value));
    } else {
      require(key == "cpus",
              fmt::format("unknown key {} for a GPU; allowed: name, count, price, cpus",
                          in_quotes(key)));
      kind.cpus = codec::parse_as(key, codec::real_number{0.01, 1e4}, text_of(value));
    }
  });
  if (kind.name.empty()) {
    throw located_error(node, R"(this GPU has no name; write its card's, as in name = "H200")");
  }
  return kind;
}

void read_kinds(const toml::array& tables, fleet_file& into) {
  for (const toml::node& node : tables) {
    const gpu_kind kind = read_kind(node);
    for (const gpu_kind& other : into.kinds) {
      if (canonical_name(other.name) == canonical_name(kind.name)) {
        throw located_error(node, "two kinds of GPU are named " + in_quotes(kind.name));
      }
      if (other.price.has_value() != kind.price.has_value()) {
        throw located_error(node, "price: give it for every kind of GPU, or for none");
      }
    }
    into.kinds.push_back(kind);
  }
}

/// Reads a fleet's tenants. A tenant may name another that comes later.
class tenant_reader {
 public:
  void read(const source_lines& source, const toml::node& node) {
    fleet_tenant own;
    for_each_key(node, [&](const std::string& key, const toml::node& value) {
      if (key == "name") {
        own.name = trimmed(text_of(value));
      } else if (key == "profile") {
        own.profiles = texts_of(value);
      } else if (key == "spread" || key == "alone") {
        (key == "spread" ? own.spread : own.alone) =
            codec::parse_as(key, codec::truth{}, text_of(value));
      } else if (key == "apart-from") {
        for (const std::string& other : texts_of(value)) {
          separations_.push_back({tenants_.size(), other, &value});
        }
      } else {
        require(key != "headroom",
                "headroom: it holds for all tenants; put it at the top of the file, above the "
                "first table");
        read_fleet_setting(source, own.choices, key, value,
                           {"name", "spread", "alone", "apart-from"});
        choice_list{}.set_for(own.name, own.choices);  // refuses what all tenants share
      }
    });
    if (own.name.empty() || !places_.emplace(own.name, tenants_.size()).second) {
      throw located_error(node, "each tenant needs a name of its own");
    }
    if (own.profiles.empty()) {
      throw located_error(
          node, fmt::format("the tenant {} has no profile; take one with `launcher profile`",
                            in_quotes(own.name)));
    }
    tenants_.push_back(std::move(own));
  }

  std::vector<fleet_tenant> finish() {
    for (const auto& [tenant, other, at] : separations_) {
      const auto found = places_.find(other);
      if (found == places_.end() || found->second == tenant) {
        throw located_error(*at, "apart-from: there is no other tenant " + in_quotes(other));
      }
      tenants_[tenant].apart_from.insert(found->second);
    }
    return std::move(tenants_);
  }

 private:
  struct separation {
    std::size_t tenant;
    std::string other;
    const toml::node* at;
  };

  std::vector<fleet_tenant> tenants_;
  std::map<std::string, std::size_t> places_;
  std::vector<separation> separations_;
};

/// Hands each setting at the top of the file to whatever it is for.
void hand_out(const choice_list& for_all, fleet_file& fleet) {
  for (const setting_choice& choice : for_all) {
    if (choice.spec->only_measures()) {
      fleet.measuring.set(choice);
    } else if (choice.spec->name == "sharing") {
      fleet.sharing = for_all.first_values().sharing;
    }
  }
  std::set<std::string> used;
  for (fleet_tenant& tenant : fleet.tenants) {
    choice_list both = for_all;
    both.set_all(tenant.choices);
    const model::settings settings = both.first_values();
    for (const setting_choice& choice : for_all) {
      // What a workload's own setting acts on is known only from the profile.
      const bool acts = !choice.spec->is_simulated || choice.spec->applies(settings);
      if (choice.spec->scope == setting_scope::tenant && acts) {
        used.insert(choice.label());
        tenant.choices.set(*both.find(choice.label()));
      }
    }
  }
  for (const setting_choice& choice : for_all) {
    require(choice.spec->scope != setting_scope::tenant || used.contains(choice.label()),
            fmt::format("{}: it has no effect on any tenant; allowed with {}", choice.label(),
                        choice.spec->needs));
  }
}

fleet_file fleet_in(const source_lines& source, const toml::table& file) {
  fleet_file fleet;
  choice_list for_all;
  tenant_reader tenants;
  for_each_key(file, [&](const std::string& key, const toml::node& value) {
    if (key == "title" || key == "description") {
      (key == "title" ? fleet.title : fleet.description) = trimmed(text_of(value));
    } else if (key == "headroom") {
      fleet.headroom = codec::parse_as(key, codec::percentage{0, 1000}, text_of(value)) / 100;
    } else if (key == "gpu") {
      read_kinds(array_of_tables(key, value), fleet);
    } else if (key == "tenant") {
      for (const toml::node& each : array_of_tables(key, value)) {
        tenants.read(source, each);
      }
    } else {
      require(key != "profile", "profile: give it in each [[tenant]]");
      read_fleet_setting(source, for_all, key, value,
                         {"title", "description", "headroom", "gpu", "tenant"});
      const sharing_mode sharing = for_all.first_values().sharing;
      require(sharing == sharing_mode::processes || sharing == sharing_mode::mps,
              "sharing: a fleet's GPUs can have processes or mps");
    }
  });
  fleet.tenants = tenants.finish();
  require(!fleet.tenants.empty(), "the fleet has no tenant; each starts with [[tenant]]");
  hand_out(for_all, fleet);
  return fleet;
}

}  // namespace

fleet_file read_fleet(const std::string& path) {
  constexpr std::size_t most_bytes = std::size_t{16} << 20U;
  std::string text;
  try {
    text = as_utf8(read_input_file(path, most_bytes));
    require_text(text);
  } catch (const input_error& cause) {
    throw input_error(fmt::format("{}: {}", printable(path), cause.what()));
  }
  fleet_file fleet;
  read_toml(text, path, [&](const source_lines& source, const toml::table& file) {
    fleet = fleet_in(source, file);
  });
  return fleet;
}

}  // namespace cotenant::launcher
