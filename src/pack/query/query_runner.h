// Answers many queries in chunks, on the context's executor.

#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>

#include "core/checks.h"
#include "core/try.h"
#include "pack/query/chunks.h"
#include "pack/query/query_order.h"

namespace trilace::lace {

template <class Query, class Answer>
struct QueryRunner {
  World& world;
  std::span<const Query> queries;
  std::span<Answer> answers;
  /// An optional kernel for many queries at once. It returns the numbers of those
  /// that it leaves unanswered.
  std::function<Scratch<std::uint32_t>(std::span<const Query>, std::span<Answer>)> ask_many = {};

  /// `ask` takes one query and gives a `Result`.
  template <class Ask>
  Result<void> run(const Context& context, const Ask& ask) const {
    anticipate(context, ask);
    return run_all(context, ask);
  }

  /// Judges by a sample whether the batch pays for the fast tier, and if so builds that first.
  template <class Ask>
  void anticipate(const Context& context, const Ask& ask) const {
    const std::size_t samples = std::min<std::size_t>(queries.size() / 64, 32);
    if (samples < 4 || answers.size() != queries.size() || !world.adaptation.is_on() ||
        !context.advance(0))
      return;
    const std::uint64_t before = Adaptation::work_of_this_thread();
    for (std::size_t i = 0; i < samples; ++i) {
      // A step of the golden ratio aliases with no image's rows.
      const double place = std::fmod((static_cast<double>(i) + 0.5) * 0.6180339887, 1);
      if (!ask(queries[static_cast<std::size_t>(place * static_cast<double>(queries.size()))]))
        return;
    }
    const auto work = static_cast<double>(Adaptation::work_of_this_thread() - before);
    world.adaptation.anticipate(
        work * static_cast<double>(queries.size()) / static_cast<double>(samples), context);
  }

  template <class Ask>
  Result<void> run_all(const Context& context, const Ask& ask) const {
    TRILACE_CHECK(check_counts(queries.size(), answers.size()));
    for (std::size_t first = 0; first < queries.size(); first += most_ordered_queries) {
      const std::size_t count = std::min(most_ordered_queries, queries.size() - first);
      const auto locate = [&](std::size_t i) { return location_of(queries[first + i], world); };
      // By reference, `std::function` allocates nothing.
      const Scratch<std::uint32_t> order = order_queries(world, count, std::cref(locate), context);
      const auto in_order = [&](std::size_t start, std::size_t size) {
        return answer_numbered(first, std::span(order).subspan(start, size), ask, context);
      };
      if (!order.empty() && for_chunks(count, context, std::cref(in_order))) continue;
      const auto as_given = [&](std::size_t start, std::size_t size) {
        return answer(queries.subspan(first + start, size), answers.subspan(first + start, size),
                      first + start, ask, context);
      };
      // After a failure too, since only the given order finds the first query that fails.
      TRILACE_CHECK(for_chunks(count, context, std::cref(as_given)));
    }
    return check_not_cancelled(context);
  }

  /// For answers that are lists. Fails once those of several queries hold over `most_found` items.
  template <class Ask>
  Result<void> run_lists(const Context& context, std::size_t most_found, const Ask& ask) const {
    if (most_found == SIZE_MAX || queries.size() == 1) return run(context, ask);
    std::atomic<std::size_t> found = 0;
    anticipate(context, ask);
    return run_all(context, [&](const Query& query) -> Result<Answer> {
      if (found.load(std::memory_order_relaxed) > most_found) {
        return Error{ErrorKind::too_large, "the queries find more than is allowed"};
      }
      Result<Answer> list = ask(query);
      if (list && !list->empty()) found.fetch_add(list->size(), std::memory_order_relaxed);
      return list;
    });
  }

  Result<void> for_chunks(
      std::size_t count, const Context& context,
      const std::function<Result<void>(std::size_t, std::size_t)>& answer_chunk) const {
    const bool is_streamed = ask_many != nullptr;
    return lace::for_chunks(count, is_streamed ? 2048 : usual_chunk(count), context, answer_chunk);
  }

  template <class Ask>
  Result<void> answer_numbered(std::size_t first, std::span<const std::uint32_t> numbers,
                               const Ask& ask, const Context& context) const {
    Scratch<Query> gathered(numbers.size(), context);
    Scratch<Answer> found(numbers.size(), context);
    for (std::size_t i = 0; i < numbers.size(); ++i) gathered[i] = queries[first + numbers[i]];
    TRILACE_CHECK(answer(gathered, found, 0, ask, context));
    for (std::size_t i = 0; i < numbers.size(); ++i)
      answers[first + numbers[i]] = std::move(found[i]);
    return {};
  }

  /// An error counts the queries from `first`.
  template <class Ask>
  Result<void> answer(std::span<const Query> some, std::span<Answer> found, std::size_t first,
                      const Ask& ask, const Context& context) const {
    Scratch<std::uint32_t> left(context);
    if (ask_many && some.size() > 1) {
      left = ask_many(some, found);
      std::ranges::sort(left);
    } else {
      left.resize(some.size());
      std::iota(left.begin(), left.end(), 0);
    }
    for (const std::uint32_t i : left) {
      auto one = ask(some[i]);
      if (!one) return of_query(one.error(), noun_of<Query>(), first + i);
      found[i] = *std::move(one);
    }
    return {};
  }
};

}  // namespace trilace::lace
