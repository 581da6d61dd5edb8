#include <atomic>
#include <chrono>
#include <future>

#include "binding.h"
#include "trilace/thread_pool.h"

namespace trilace::python {
namespace {

struct Interruption final : Progress {
  std::atomic<bool> has_come = false;

  bool advance(std::size_t) override { return !has_come.load(std::memory_order_relaxed); }
};

}  // namespace

void raise_error(const Error& error) {
  const nb::object exception = nb::module_::import_("trilace._errors")
                                   .attr("error_of")(error.kind, message_of(error.message));
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

nb::object text_of(const std::string& bytes) {
  PyObject* const text = PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes));
  if (text == nullptr) throw nb::python_error();
  return nb::steal(text);
}

nb::list texts_of(const std::vector<std::string>& lines) {
  nb::list texts;
  for (const std::string& line : lines) texts.append(text_of(line));
  return texts;
}

void run_interruptibly(unsigned threads, const std::function<void(const Context&)>& job) {
  Interruption interruption;
  // Python handles signals on this thread alone, so it stays free for that.
  std::future<void> done = std::async(std::launch::async, [&] {
    ThreadPool pool(threads);
    job({.executor = &pool, .progress = &interruption});
  });
  const auto is_done = [&] {
    const nb::gil_scoped_release released;
    return done.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
  };
  while (!is_done()) {
    if (!interruption.has_come && PyErr_CheckSignals() != 0) interruption.has_come = true;
  }
  if (interruption.has_come) throw nb::python_error();
  done.get();
}

}  // namespace trilace::python

NB_MODULE(_native, module) {
  using namespace trilace;
  // Objects that a notebook or a daemon thread still holds at exit are no leak of ours.
  nanobind::set_leak_warnings(false);
  nanobind::enum_<ErrorKind>(module, "ErrorKind")
      .value("invalid_argument", ErrorKind::invalid_argument)
      .value("bad_input", ErrorKind::bad_input)
      .value("too_large", ErrorKind::too_large)
      .value("file_system", ErrorKind::file_system)
      .value("cancelled", ErrorKind::cancelled);
  python::bind_verbs(module);
  python::bind_meshes(module);
  python::bind_ordering(module);
  python::bind_simplifying(module);
  python::bind_laces(module);
  python::bind_queries(module);
  python::bind_worlds(module);
  python::bind_pickling(module);
  python::bind_files(module);
  python::bind_batch(module);
}
