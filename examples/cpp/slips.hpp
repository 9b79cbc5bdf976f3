// Mistakes that the sample rules can make on purpose, one a run, to show what
// `modelcheck conform` catches. A real game has nothing like this file.
#pragma once

#include <array>
#include <string_view>

namespace sample {

inline constexpr std::array slips = {
    "late-result",         // the guard accepts a result after a rejection
    "any-pawn",            // a verified restart authorizes every pawn
    "drive-without-grid",  // the motor ignores its seventh field
    "per-axis-speed",      // residual speed is tested axis by axis, not in 3D
    "strict-distance",     // < for <= on the distance from the target
    "unwrapped-angles",    // 359 degrees counts as far from 1
    "charge-before-move",  // the fee stays when the move fails
    "rounded-fee",         // a fee that the clock rounds down is charged anyway
    "suspend-cools",       // suspending resets the brake heat
    "nan-frame",           // the frame test is written so that NaN passes it
    "raw-heading",         // the heading is used without normalising it
    "stale-baseline",      // an implausible pair becomes the next baseline
};

// The slip of this run, or none.
inline std::string_view chosenSlip;

inline bool slip(std::string_view name) { return name == chosenSlip; }

}  // namespace sample
