// Changes that keep a file's syntax, and so reach further into a parser than libFuzzer's own.

#pragma once

#include <random>
#include <string>

namespace trilace::fuzz {

using Mutation = void(std::string& input, std::minstd_rand& random);

/// Replaces a word or a number with another of the input's, or with a number at a type's edge.
Mutation change_word;
/// Sets one, two or four aligned bytes to a small number, or to one at a type's edge.
Mutation change_field;

}  // namespace trilace::fuzz
