#pragma once

// Strings are counted in UTF-8 characters. A stray byte never fails: it joins the one before.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace odps {

constexpr bool continuesCharacter(char c) {
    return (static_cast<unsigned char>(c) & 0xc0) == 0x80;
}

inline std::int64_t countCharacters(std::string_view text) {
    return std::ssize(text) - std::ranges::count_if(text, continuesCharacter);
}

/// The first `count` characters, or as many as there are.
inline std::string_view firstCharacters(std::string_view text, std::int64_t count) {
    std::size_t size = 0;
    for (; size < text.size() && count > 0; --count) {
        ++size;
        while (size < text.size() && continuesCharacter(text[size])) ++size;
    }
    return text.substr(0, size);
}

inline std::string_view skipCharacters(std::string_view text, std::int64_t count) {
    return text.substr(firstCharacters(text, count).size());
}

/// Of the ASCII letters only.
inline std::string toCapitals(std::string_view text) {
    std::string capitals{text};
    for (char& c : capitals) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c;
    return capitals;
}

}  // namespace odps
