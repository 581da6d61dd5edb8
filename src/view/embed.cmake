# cmake -DVIEWER=folder -DWASM=file -DOUTPUT=file -P embed.cmake: writes the C++ that defines what
# embedded.h declares.
cmake_minimum_required(VERSION 3.25)

# Appends a module to `script`, after those that it imports. They all share one scope.
function(join_module name)
  list(APPEND joined ${name})
  file(READ ${VIEWER}/${name} text)
  string(REGEX MATCHALL "from \"\\./[a-z_]+\\.js" imports "${text}")
  list(TRANSFORM imports REPLACE ".*/" "")
  foreach(import IN LISTS imports)
    if(NOT import IN_LIST joined)
      join_module(${import})
    endif()
  endforeach()
  string(REGEX REPLACE "\nimport [^;]*;" "" text "\n${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  string(APPEND script "${text}")
  return(PROPAGATE script joined)
endfunction()

file(READ ${VIEWER}/page.html page)
file(READ ${VIEWER}/page.css style)
string(REPLACE "/* page.css */" "${style}" page "${page}")
foreach(entry main.js worker.js)
  set(script "")
  set(joined "")
  join_module(${entry})
  string(REPLACE "/* ${entry} */" "${script}" page "${page}")
endforeach()

file(READ ${WASM} wasm HEX)
file(SIZE ${WASM} wasm_size)
string(REGEX REPLACE ".." "\\\\x\\0" wasm "${wasm}")
string(LENGTH "${page}" page_size)
file(WRITE ${OUTPUT} "#include \"view/embedded.h\"
const std::string_view trilace::view::page_template{R\"page(${page})page\", ${page_size}};
const std::string_view trilace::view::wasm_module{\"${wasm}\", ${wasm_size}};
")
