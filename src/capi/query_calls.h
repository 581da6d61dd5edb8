// The shapes of a C query: one, many, and lists. `subject` is a file or a world, and `ask` calls
// its method with the arguments that it is given.

#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "capi/laces.h"
#include "core/compiler.h"
#include "pack/query/chunks.h"

namespace trilace::c {

template <class Query, class Given, class Out, class Ask>
trilace_status query_one(const void* subject, const Given* given, Out* out,
                         trilace_context* context, const Ask& ask) {
  const auto body = [&]() -> Result<void> {
    const auto answer = ask(*from_c<Query>(given));
    if (!answer) return answer.error();
    *out = to_c(*answer);
    return {};
  };
  return guard_given(context, body, subject, given, out);
}

inline Result<void> check_batch(const void* subject, const void* given, std::size_t count,
                                const void* out) {
  return count > 0 ? check_given(subject, given, out) : check_given(subject);
}

template <class Query, class Answer, class Given, class Ask>
Result<std::pmr::vector<Answer>> answers_to(const void* subject, const Given* given,
                                            std::size_t count, const void* out,
                                            const Context& context, const Ask& ask) {
  TRILACE_CHECK(check_batch(subject, given, count, out));
  std::pmr::vector<Answer> answers(count, context.memory);
  TRILACE_CHECK(ask(std::span(from_c<Query>(given), count), std::span(answers), context));
  return answers;
}

template <class Query, class Answer, class Given, class Out, class Ask>
trilace_status query_batch(const void* subject, const Given* given, std::size_t count, Out* out,
                           trilace_context* context, const Ask& ask) {
  const auto body = [&](const Context& running) -> Result<void> {
    TRILACE_TRY(const std::pmr::vector<Answer> answers,
                answers_to<Query, Answer>(subject, given, count, out, running, ask));
    for (std::size_t i = 0; i < count; ++i) out[i] = to_c(answers[i]);
    return {};
  };
  // By reference, since a copy could allocate outside the call's guard.
  return call(context, std::cref(body));
}

/// A small build's batch: `answer(i)` for each query in turn, with no threads and no progress. It
/// then needs none of the methods for many queries.
inline Result<void> answer_in_turn(const void* subject, const void* given, std::size_t count,
                                   const void* out, const char* noun,
                                   const std::function<Result<void>(std::size_t)>& answer) {
  TRILACE_CHECK(check_batch(subject, given, count, out));
  for (std::size_t i = 0; i < count; ++i) {
    if (const Result<void> done = answer(i); !done) return lace::of_query(done.error(), noun, i);
  }
  return {};
}

/// The method takes `options` after one query, or after the queries and their answers.
template <class Query, class Answer, class Given, class Out, class Ask, class... Options>
trilace_status query_many(const void* subject, const Given* given, std::size_t count, Out* out,
                          trilace_context* context, const Ask& ask, Options... options) {
  if constexpr (is_small_build) {
    const auto answer = [&](std::size_t i) -> Result<void> {
      TRILACE_TRY(const auto& found, ask(from_c<Query>(given)[i], options...));
      out[i] = to_c(found);
      return {};
    };
    return guard(context, [&] {
      return answer_in_turn(subject, given, count, out, lace::noun_of<Query>(), std::cref(answer));
    });
  }
  if (count == 1 && (context == nullptr || context->progress == nullptr)) {
    const auto ask_one = [&](const Query& query) { return ask(query, options...); };
    const trilace_status status = query_one<Query>(subject, given, out, context, ask_one);
    // The batch numbers the query in its message.
    if (status != TRILACE_INVALID_ARGUMENT) return status;
  }
  const auto ask_all = [&](auto queries, auto answers, const Context& running) {
    return ask(queries, answers, options..., running);
  };
  return query_batch<Query, Answer>(subject, given, count, out, context, ask_all);
}

inline Result<void> check_capacity(std::size_t total, std::size_t capacity) {
  if (total <= capacity) return {};
  return Error{ErrorKind::too_large, "there are " + std::to_string(total) + " answers"};
}

template <class Query, class Item, class Given, class Out, class Ask, class... Options>
trilace_status query_lists(const void* subject, const Given* given, std::size_t count,
                           std::size_t* ends, Out* out, std::size_t capacity,
                           trilace_context* context, const Ask& ask, Options... options) {
  if constexpr (is_small_build) {
    std::size_t total = 0;
    const auto answer = [&](std::size_t i) -> Result<void> {
      TRILACE_TRY(const auto& list, ask(from_c<Query>(given)[i], options...));
      for (const Item& item : list) {
        if (total++ < capacity) *out++ = to_c(item);
      }
      ends[i] = total;
      return {};
    };
    return guard(context, [&]() -> Result<void> {
      if (capacity > 0) TRILACE_CHECK(check_given(out));
      TRILACE_CHECK(
          answer_in_turn(subject, given, count, ends, lace::noun_of<Query>(), std::cref(answer)));
      return check_capacity(total, capacity);
    });
  }
  const auto ask_all = [&](auto queries, auto answers, const Context& running) {
    return ask(queries, answers, options..., running);
  };
  const auto body = [&](const Context& running) -> Result<void> {
    if (capacity > 0) TRILACE_CHECK(check_given(out));
    TRILACE_TRY(const auto lists, answers_to<Query, std::vector<Item>>(subject, given, count, ends,
                                                                       running, ask_all));
    std::size_t total = 0;
    for (std::size_t i = 0; i < count; ++i) ends[i] = total += lists[i].size();
    TRILACE_CHECK(check_capacity(total, capacity));
    for (const std::vector<Item>& list : lists) {
      for (const Item& item : list) *out++ = to_c(item);
    }
    return {};
  };
  return call(context, std::cref(body));
}

}  // namespace trilace::c
