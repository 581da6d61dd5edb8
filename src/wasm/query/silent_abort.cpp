// Stands in for the two functions by which libc++ stops. Theirs print a reason that no one sees in
// WebAssembly, and bring in all of printf for it.

#include <cstdlib>

#ifdef _LIBCPP_VERSION
#include <__verbose_abort>

void std::__libcpp_verbose_abort(const char* /*format*/, ...) { std::abort(); }

extern "C" void abort_message(const char* /*format*/, ...) { std::abort(); }
#endif
