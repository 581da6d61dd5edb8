// Shares a batch of queries among the context's threads.

#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <type_traits>

#include "core/checks.h"
#include "core/scratch.h"
#include "core/try.h"
#include "trilace/capsules.h"
#include "trilace/queries.h"

namespace trilace::lace {

inline Result<void> check_counts(std::size_t queries, std::size_t answers) {
  if (queries != answers) return invalid_argument("there must be as many results as queries");
  return {};
}

/// What an error calls a query.
template <class Query>
constexpr const char* noun_of() {
  if (std::is_same_v<Query, Position>) return "point";
  if (std::is_same_v<Query, Box>) return "box";
  if (std::is_same_v<Query, Sphere>) return "sphere";
  if (std::is_same_v<Query, Capsule>) return "capsule";
  return std::is_same_v<Query, Sweep> ? "sweep" : "ray";
}

/// Says which query of a batch was not valid.
inline Error of_query(const Error& error, const char* noun, std::size_t number) {
  if (error.kind != ErrorKind::invalid_argument) return error;
  return invalid_argument(std::string(noun) + " " + std::to_string(number) + ": " + error.message);
}

/// A few queries that each find much are still shared among the threads.
inline std::size_t usual_chunk(std::size_t count) {
  return std::clamp<std::size_t>(count / 64, 4, 2048);
}

/// Calls `answer_chunk(start, size)` for each chunk, and gives the error of the first that fails.
inline Result<void> for_chunks(
    std::size_t count, std::size_t chunk, const Context& context,
    const std::function<Result<void>(std::size_t, std::size_t)>& answer_chunk) {
  Scratch<Result<void>> outcomes((count + chunk - 1) / chunk, context);
  // Chunks after one that has failed are skipped, and those before it never are.
  std::atomic<std::size_t> failed = outcomes.size();
  const auto run_chunk = [&](std::size_t number) {
    if (number > failed.load(std::memory_order_relaxed) || !context.advance(0)) return;
    const std::size_t size = std::min(chunk, count - (number * chunk));
    outcomes[number] = answer_chunk(number * chunk, size);
    if (!outcomes[number]) failed.store(number, std::memory_order_relaxed);
    context.advance(size);
  };
  context.for_each(outcomes.size(), std::cref(run_chunk));
  for (const Result<void>& outcome : outcomes) TRILACE_CHECK(outcome);
  return check_not_cancelled(context);
}

/// `ask` takes one query and gives a `Result`.
template <class Query, class Answer, class Ask>
Result<void> answer_each(std::span<const Query> queries, std::span<Answer> answers,
                         const Context& context, const Ask& ask) {
  TRILACE_CHECK(check_counts(queries.size(), answers.size()));
  const auto answer_chunk = [&](std::size_t start, std::size_t size) -> Result<void> {
    for (std::size_t i = start; i < start + size; ++i) {
      auto one = ask(queries[i]);
      if (!one) return of_query(one.error(), noun_of<Query>(), i);
      answers[i] = *std::move(one);
    }
    return {};
  };
  return for_chunks(queries.size(), usual_chunk(queries.size()), context, std::cref(answer_chunk));
}

}  // namespace trilace::lace
