#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace trilace {

enum class ErrorKind : std::uint8_t {
  invalid_argument,  ///< The caller passed something that the function does not take.
  bad_input,         ///< A file is damaged, ambiguous or not of its format.
  too_large,         ///< A stated limit is passed, ours or a format's.
  file_system,       ///< A file could not be read or written.
  cancelled,         ///< `Progress::advance` asked to stop.
};

struct Error {
  ErrorKind kind = ErrorKind::invalid_argument;
  /// One line for a person. About a file, it reads "file: place: cause".
  std::string message;
};

/// A value, or the error that stands in its place. Reading the wrong one is undefined.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(const T& value) : state_(std::in_place_index<0>, value) {}
  Result(T&& value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  bool has_value() const { return state_.index() == 0; }
  explicit operator bool() const { return has_value(); }

  T& operator*() & { return *std::get_if<0>(&state_); }
  const T& operator*() const& { return *std::get_if<0>(&state_); }
  T&& operator*() && { return std::move(*std::get_if<0>(&state_)); }
  T* operator->() { return std::get_if<0>(&state_); }
  const T* operator->() const { return std::get_if<0>(&state_); }

  const Error& error() const { return *std::get_if<1>(&state_); }

 private:
  std::variant<T, Error> state_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  bool has_value() const { return !error_.has_value(); }
  explicit operator bool() const { return has_value(); }

  const Error& error() const { return *error_; }

 private:
  std::optional<Error> error_;
};

}  // namespace trilace
