#pragma once

// Eight decimal digits in one word, the first in its lowest byte. Decimals travel as text, and a
// loop over their digits would mispredict its end for nearly every value.

#include <bit>
#include <cstdint>

#include <odps/data/detail/cell.h>

namespace odps {

constexpr std::uint64_t kGroupBase = 100'000'000;
constexpr std::uint64_t kZeroDigits = 0x3030303030303030;

/// The digits, 0 to 9, of a number below kGroupBase: it is halved into fours, twos and ones.
constexpr std::uint64_t spreadDigits(std::uint64_t number) {
    const std::uint64_t upper = static_cast<std::uint32_t>(number) / 10'000;
    const std::uint64_t fours = upper | (number - upper * 10'000) << 32;
    const std::uint64_t hundreds = fours * 10'486 >> 20 & 0x0000007F0000007F;
    const std::uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    const std::uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000F;
    return tens | (twos - tens * 10) << 8;
}

struct DigitGroup {
    /// Of the digits, leaving out the point.
    std::uint64_t value;
    /// How many digits follow the point; -1 without one.
    int afterPoint;
    bool valid;
};

/// The top bit of each byte that is not 0 to 9. A byte above 137 may also mark the next.
inline std::uint64_t marksOfNonDigits(std::uint64_t digits) {
    return ((digits + 0x7676767676767676) | digits) & 0x8080808080808080;
}

/// The reverse of spreadDigits().
inline std::uint64_t joinDigits(std::uint64_t digits) {
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
    return (digits * 10'000 + (digits >> 32)) & 0xFFFFFFFF;
}

/// The digits of 1 to 8 characters, after leading zeros.
inline std::uint64_t digitsOf(std::uint64_t characters, std::size_t size) {
    return (characters ^ kZeroDigits) << (64 - 8 * size);
}

/// Reads 1 to 8 characters: digits, and at most one point.
[[gnu::always_inline]] inline DigitGroup readDigitGroup(const char* text, std::size_t size) {
    std::uint64_t digits = digitsOf(detail::loadPartialWord(text, size), size);
    int afterPoint = -1;
    if (const std::uint64_t others = marksOfNonDigits(digits); others != 0) {
        const int at = std::countr_zero(others) - 7;
        if ((digits >> at & 0xFF) != ('.' ^ '0')) return {0, 0, false};
        const std::uint64_t before = (std::uint64_t{1} << at) - 1;
        digits = (digits & before) << 8 | (digits & ~before << 8);
        afterPoint = 7 - at / 8;
    }
    return {joinDigits(digits), afterPoint, marksOfNonDigits(digits) == 0};
}

}  // namespace odps
