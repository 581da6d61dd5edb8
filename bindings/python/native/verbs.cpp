// The pipeline's table of verbs, and its reports as Python data.

#include "trilace/verbs.h"

#include <nanobind/stl/pair.h>

#include <algorithm>
#include <bit>

#include "binding.h"

namespace trilace::python {
namespace {

using pipeline::Option;
using pipeline::Report;
/// Values are bytes, since a path need not be UTF-8.
using Arguments = std::vector<std::pair<std::string, nb::bytes>>;

std::vector<pipeline::Argument> arguments_of(const Arguments& given) {
  std::vector<pipeline::Argument> arguments;
  arguments.reserve(given.size());
  for (const auto& [name, value] : given)
    arguments.push_back({name, {value.c_str(), value.size()}});
  return arguments;
}

std::string spell_as_keyword(std::string_view name, std::string_view value) {
  const std::optional<Option::Type> type = pipeline::type_of_option(name);
  if (!type) return "";
  std::string keyword(name);
  if (type == Option::Type::flag || value == "yes") return keyword + "=True";
  if (value == "no") return keyword + "=False";
  if (value.empty()) return keyword;
  const char* const quote = value[0] >= 'a' && value[0] <= 'z' ? "\"" : "";
  return keyword.append("=").append(quote).append(value).append(quote);
}

/// An option's `set` would outlive its target, so Python gets none.
std::vector<Option> descriptions_of(std::vector<Option> options) {
  for (Option& option : options) option.set = {};
  return options;
}

nb::list table_of_verbs() {
  nb::list rows;
  for (const auto& [name, help, make_call] : pipeline::verbs()) {
    rows.append(
        nb::make_tuple(std::string(name), std::string(help), descriptions_of(make_call().options)));
  }
  return rows;
}

std::vector<Option> common_options() {
  pipeline::Environment environment;
  return descriptions_of(pipeline::options_of(environment));
}

template <class Options>
Options options_by_name(const Arguments& arguments) {
  Options options;
  value_of(pipeline::set_options(pipeline::options_of(options), arguments_of(arguments)));
  return options;
}

struct ToPython {
  nb::object operator()(std::monostate) const { return nb::none(); }
  nb::object operator()(pipeline::Figure figure) const { return nb::cast(figure.value); }
  nb::object operator()(pipeline::Length length) const { return nb::cast(length.value); }
  nb::object operator()(const std::string& text) const { return text_of(text); }
  nb::object operator()(const std::vector<std::string>& texts) const { return texts_of(texts); }
  nb::object operator()(const auto& value) const { return nb::cast(value); }
};

/// Makes a dictionary of each row.
class RowCollector final : public pipeline::RowWriter {
 public:
  explicit RowCollector(const std::vector<std::string>& columns) : keys_(texts_of(columns)) {}

  void count(std::uint64_t value) override { add(nb::cast(value)); }
  void number(double value) override { add(nb::cast(value + 0.0)); }
  void nothing() override { add(nb::none()); }
  void end_row() override {
    while (row_.size() < keys_.size()) nothing();
    rows_.append(std::exchange(row_, nb::dict()));
  }

  const nb::list& rows() const { return rows_; }

 private:
  void add(const nb::object& value) {
    const nb::object key = keys_[row_.size()];
    row_[key] = value;
  }

  nb::list keys_;
  nb::dict row_;
  nb::list rows_;
};

nb::dict dict_of(const std::vector<Report::Fact>& facts) {
  nb::dict data;
  for (const auto& fact : facts) data[fact.key.c_str()] = std::visit(ToPython{}, fact.value);
  return data;
}

nb::dict dict_of(const Report& report) {
  nb::dict data = dict_of(report.data());
  data["warnings"] = messages_of(report.warnings);
  data["errors"] = messages_of(report.errors);
  if (!report.items.empty()) {
    nb::list results;
    for (const Report& item : report.items) results.append(dict_of(item));
    data["results"] = results;
  }
  if (const auto& listing = report.listing) {
    nb::list entries;
    for (std::size_t i = 0; i < listing->size; ++i) entries.append(dict_of(listing->facts(i)));
    data[listing->key.c_str()] = entries;
  }
  if (const auto& table = report.table) {
    RowCollector collector(table->columns);
    for (std::size_t i = 0; i < table->queries; ++i) table->write_rows(i, collector);
    data["rows"] = collector.rows();
  }
  return data;
}

nb::tuple run_verb(const std::string& verb, const Arguments& given, unsigned threads) {
  const std::vector<pipeline::Argument> arguments = arguments_of(given);
  const Report report = run(threads, [&](const Context& context) {
    return pipeline::run(verb, arguments, {.context = context});
  });
  return nb::make_tuple(dict_of(report), text_of(to_text(report)), messages_of(losses(report)));
}

}  // namespace

nb::object message_of(const std::string& message) {
  return text_of(spell_options(message, spell_as_keyword));
}

nb::list messages_of(const std::vector<std::string>& messages) {
  nb::list texts;
  for (const std::string& message : messages) texts.append(message_of(message));
  return texts;
}

void bind_verbs(nb::module_& module) {
  nb::enum_<Option::Type>(module, "OptionType")
      .value("flag", Option::Type::flag)
      .value("boolean", Option::Type::boolean)
      .value("choice", Option::Type::choice)
      .value("integer", Option::Type::integer)
      .value("number", Option::Type::number)
      .value("size", Option::Type::size)
      .value("text", Option::Type::text)
      .value("path", Option::Type::path)
      .value("numbers", Option::Type::numbers)
      .value("id", Option::Type::id);
  nb::class_<Option>(module, "Option")
      .def_ro("name", &Option::name)
      .def_ro("type", &Option::type)
      .def_ro("value_name", &Option::value_name)
      .def_ro("help", &Option::help)
      .def_ro("choices", &Option::choices)
      .def_ro("default", &Option::default_value)
      .def_ro("repeats", &Option::repeats)
      .def_prop_ro("is_operand", &Option::is_operand);
  nb::class_<OptimizeOptions>(module, "OptimizeOptions")
      .def(nb::new_(&options_by_name<OptimizeOptions>));
  nb::class_<SimplifyOptions>(module, "SimplifyOptions")
      .def(nb::new_(&options_by_name<SimplifyOptions>));
  nb::class_<StripOptions>(module, "StripOptions").def(nb::new_(&options_by_name<StripOptions>));
  nb::class_<PackOptions>(module, "PackOptions")
      .def(
          nb::new_([](const Arguments& arguments, const std::vector<std::array<double, 6>>& boxes) {
            auto options = options_by_name<PackOptions>(arguments);
            for (const auto& box : boxes) options.neighbors.push_back(std::bit_cast<Box>(box));
            return options;
          }));
  module.def("verbs", table_of_verbs);
  module.def("common_options", common_options);
  module.def("run", run_verb);
}

}  // namespace trilace::python
