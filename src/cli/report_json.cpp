#include <nlohmann/json.hpp>

#include "cli/report.h"

namespace trilace::cli {
namespace {

using Json = nlohmann::ordered_json;

struct ToJson {
  Json operator()(Figure figure) const { return figure.value; }
  Json operator()(Length length) const { return length.value; }
  Json operator()(const auto& value) const { return value; }
};

Json object_of(const Report& report) {
  Json object = Json::object();
  for (const auto& fact : report.facts) {
    if (!fact.key.empty()) object[fact.key] = std::visit(ToJson{}, fact.value);
  }
  for (const auto& change : report.changes) {
    object[change.key + "_before"] = std::visit(ToJson{}, change.before);
    object[change.key + "_after"] = std::visit(ToJson{}, change.after);
  }
  object["warnings"] = report.warnings;
  object["errors"] = report.errors;
  for (const Report& item : report.items) object["results"].push_back(object_of(item));
  return object;
}

}  // namespace

std::string to_json(const Report& report) {
  // Names in old files are often not UTF-8.
  return object_of(report).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace trilace::cli
