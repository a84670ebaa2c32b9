#pragma once

#include <cstdint>
#include <vector>

namespace odps::wire {

/// The kinds of processor in cpu.h.
enum class CpuLevel : std::uint8_t { Portable, Crc, CrcAndBits, Vector };

/// The levels that this processor can run, the fastest last.
const std::vector<CpuLevel>& supportedCpuLevels();
/// The fastest of them, unless a test has chosen another.
CpuLevel bestCpuLevel();
/// For tests: it applies to the objects that are made from then on.
void chooseCpuLevel(CpuLevel level);

}  // namespace odps::wire
