#pragma once

#include <memory>

#include "tunnel/huge_pages.h"

namespace odps::tunnel {

struct ReleaseSpoolPage {
    void operator()(char* page) const noexcept;
};

/// kHugePageSize bytes, aligned to that size. They are mapped directly, as malloc hardly reuses the
/// room of aligned blocks and would keep several times what is needed.
using SpoolPage = std::unique_ptr<char, ReleaseSpoolPage>;

/// Thread-safe.
/// @throws std::bad_alloc
SpoolPage makeSpoolPage();

}  // namespace odps::tunnel
