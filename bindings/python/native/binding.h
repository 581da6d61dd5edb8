// What the parts of `trilace._native` share. The Python package checks shapes and converts types,
// so the functions here take arrays that are ready for use.

#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <memory>
#include <span>

#include "trilace/context.h"
#include "trilace/result.h"

namespace trilace::python {

namespace nb = nanobind;
using Path = std::filesystem::path;

void bind_meshes(nb::module_& module);
void bind_ordering(nb::module_& module);
void bind_simplifying(nb::module_& module);
void bind_laces(nb::module_& module);
void bind_queries(nb::module_& module);
void bind_worlds(nb::module_& module);
void bind_pickling(nb::module_& module);
void bind_files(nb::module_& module);
void bind_verbs(nb::module_& module);
void bind_batch(nb::module_& module);

[[noreturn]] void raise_error(const Error& error);

/// Bytes that are not UTF-8 are kept as in `os.fsdecode`.
nb::object text_of(const std::string& bytes);
nb::list texts_of(const std::vector<std::string>& lines);
/// The same for errors and warnings, with the options that they mention spelled as keywords.
nb::object message_of(const std::string& message);
nb::list messages_of(const std::vector<std::string>& messages);

/// Runs the job without the GIL, and cancels it if a signal's handler raises, as Ctrl-C's does.
void run_interruptibly(unsigned threads, const std::function<void(const Context&)>& job);

template <class T>
T value_of(Result<T>&& result) {
  if (!result) raise_error(result.error());
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

/// The same for a job that returns a `Result`.
template <class Job>
auto run(unsigned threads, const Job& job) {
  std::optional<std::invoke_result_t<Job, const Context&>> result;
  run_interruptibly(threads, [&](const Context& context) { result.emplace(job(context)); });
  return value_of(*std::move(result));
}

template <class Scalar>
using Input = nb::ndarray<const Scalar, nb::c_contig, nb::device::cpu>;

template <class Row, class Scalar>
std::span<const Row> rows_of(const Input<Scalar>& array) {
  return {reinterpret_cast<const Row*>(array.data()), array.nbytes() / sizeof(Row)};
}

/// Where an array's rows lie in memory that `owner` keeps. A `width` of 0 is one dimension.
struct Rows {
  nb::handle owner;
  std::size_t count = 0;
  std::size_t stride = 0;

  /// The array is read-only if `Scalar` is const.
  template <class Scalar>
  nb::object view(Scalar* first, std::size_t width = 0) const {
    static std::remove_const_t<Scalar> nothing;
    const std::array shape{count, width};
    const std::array<std::int64_t, 2> strides{static_cast<std::int64_t>(stride / sizeof(Scalar)),
                                              1};
    return nb::cast(nb::ndarray<nb::numpy, Scalar>(
        count == 0 ? &nothing : first, width == 0 ? 1 : 2, shape.data(), owner, strides.data()));
  }
};

/// Gives a vector to Python. Its elements stay where they are.
template <class T>
nb::capsule owner_of(std::vector<T>&& values) {
  auto kept = std::make_unique<std::vector<T>>(std::move(values));
  nb::capsule owner(kept.get(), [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  std::ignore = kept.release();
  return owner;
}

template <class Scalar, class T>
nb::object array_of(std::vector<T> values) {
  const std::span data(values);
  const nb::capsule owner = owner_of(std::move(values));
  return Rows{owner, data.size(), sizeof(T)}.view(reinterpret_cast<Scalar*>(data.data()));
}

}  // namespace trilace::python
