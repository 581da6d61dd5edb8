// The page holds this library as WebAssembly, so that build cannot hold the page. Its host may.

#include <algorithm>
#include <cstddef>

#include "core/compiler.h"
#include "render/page/page_template.h"

extern "C" {
/// Not above 0 if the host has none.
TRILACE_WASM_IMPORT(page_size) double host_page_size();
/// Copies the bytes of the last answer, as for src/os/system_wasm.cpp.
TRILACE_WASM_IMPORT(take) double host_take(char* to);
}

std::string_view trilace::render::page_template() {
  static const std::string page = [] {
    std::string text(static_cast<std::size_t>(std::max(host_page_size(), 0.0)), '\0');
    if (!text.empty()) host_take(text.data());
    return text;
  }();
  return page;
}
