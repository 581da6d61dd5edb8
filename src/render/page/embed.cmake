# cmake -DPAGE=file -DOUTPUT=file -P embed.cmake: writes the C++ that defines `page_template`.
cmake_minimum_required(VERSION 3.25)

file(READ ${PAGE} page)
string(LENGTH "${page}" size)
file(WRITE ${OUTPUT} "#include \"render/page/page_template.h\"
std::string_view trilace::render::page_template() { return {R\"page(${page})page\", ${size}}; }
")
