#pragma once

#include <string>
#include <string_view>

#include "trilace/result.h"

namespace trilace::render {

/// What scripts/build-page makes of viewer/ and src/wasm/page, with `@sources@` and `@data@` left
/// to fill in. It is empty in a build without the page.
std::string_view page_template();

/// The page, with members of JSON for viewer/src/page_data.ts. A shared page may load the scripts
/// and images beside it, and any other loads nothing.
Result<std::string> fill_page(std::string_view members, bool is_shared);

/// The same JSON with no `<`, which could end the script element round it.
std::string without_tags(std::string_view json);

}  // namespace trilace::render
