// How the page's worker and C++ talk; viewer/src/worker/library.ts is the other side. Arguments and
// results go by name, and are copied, so neither side holds the other's memory.

#pragma once

#include <cstddef>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/compiler.h"
#include "trilace/context.h"
#include "trilace/result.h"

#define TRILACE_EXPORT(name) TRILACE_WASM_EXPORT(name) name
#define TRILACE_IMPORT(name) TRILACE_WASM_IMPORT(name) name

namespace trilace::wasm {

/// In bytes; 0 if the call has no such array.
std::size_t TRILACE_IMPORT(argument_size)(const char* name);
void TRILACE_IMPORT(copy_argument)(const char* name, void* to, std::size_t size);
void TRILACE_IMPORT(give_number)(const char* name, double value);
/// `type` names a typed array, or is "text" for UTF-8 or "path" for any bytes.
void TRILACE_IMPORT(give_array)(const char* name, const char* type, const void* from,
                                std::size_t size);
/// Until `end_item`, results go to a new object at the end of that list.
void TRILACE_IMPORT(begin_item)(const char* list);
void TRILACE_IMPORT(end_item)();
void TRILACE_IMPORT(report_stage)(const char* stage, double total);
void TRILACE_IMPORT(report_progress)(double amount);

template <class T>
std::vector<T> take_array(const char* name) {
  std::vector<T> values(argument_size(name) / sizeof(T));
  if (!values.empty()) copy_argument(name, values.data(), values.size() * sizeof(T));
  return values;
}

template <class Values>
void give(const char* name, const char* type, const Values& values) {
  give_array(name, type, std::data(values), std::size(values) * sizeof(*std::data(values)));
}

inline std::string take_text(const char* name) {
  const std::vector<char> letters = take_array<char>(name);
  return {letters.begin(), letters.end()};
}

/// Each becomes an item of the list, with that "text".
inline void give_texts(const char* list, std::span<const std::string> texts) {
  for (const std::string& text : texts) {
    begin_item(list);
    give("text", "text", text);
    end_item();
  }
}

/// Ends a call. The host throws the error, if there is one.
inline void finish(const Result<void>& result) {
  if (!result) give("error", "text", result.error().message);
}

/// A job is stopped by ending its worker.
class HostProgress final : public Progress {
 public:
  bool advance(std::size_t amount) override {
    report_progress(static_cast<double>(amount));
    return true;
  }
};

}  // namespace trilace::wasm
