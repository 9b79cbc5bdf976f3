// Mistakes that the samples can make on purpose, one a run, to show what
// modelcheck catches. A real game has nothing like this file.
#pragma once

#include <array>
#include <string_view>

namespace sample {

// Slips in the pure rules, for `modelcheck conform`.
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

// Slips in the director, between the rules, for `modelcheck lockstep`.
inline constexpr std::array wiringSlips = {
    "missed-epoch",       // resuming starts no new epoch, so a crossing can span a pause
    "missed-revision",    // a recovery leaves the car's revision, so a teleport can cross a checkpoint
    "kept-sample",        // the checkpoint keeps its sample through frames with broken physics
    "older-tag",          // <= for == on the tag of a placement
    "tag-after-move",     // the attempt is counted after the move, so every result is stale
    "raw-pointer",        // the placed pawn is known by its address
    "binds-possessed",    // a result authorizes the possessed pawn, not the one that moved
    "eighth-retry",       // the guard gives in at the eighth failed placement in a row
    "eighth-roll",        // the same, but it counts only placements that leave the car moving
    "late-nan",           // a result that comes late is let off a speed that is not a number
    "early-unlatch",      // the focus latch is cleared even if the engine refuses to unpause
    "focus-resumes",      // regaining focus clears the focus latch
    "pause-needs-engine", // the pause latch is set only if the engine pauses
    "menu-forgotten",     // the clock trusts the engine's pause to cover the menu
    "unsaved-restart",    // a restart goes ahead when the career was not saved
    "rival-left-behind",  // a restart does not send the rival to the grid
    "rival-unguarded",    // the rival is recovered while the race is stopped
    "trusts-engine",      // a recovery is charged on the engine's word, with no reading back
    "free-recovery",      // the car is moved although the fee was refused
};

// The slip of this run, or none.
inline std::string_view chosenSlip;

inline bool slip(std::string_view name) { return name == chosenSlip; }

}  // namespace sample
