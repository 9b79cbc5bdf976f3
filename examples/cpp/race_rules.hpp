// A sample implementation of the race rules, standing in for a game's own
// header. It knows nothing of modelcheck.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "slips.hpp"

namespace sample {

class RestartGuard {
public:
    enum class State { InitialSpawn, Awaiting, Rejected, Verified };

    const char* name() const {
        constexpr std::array names = {"initial-spawn", "awaiting-placement", "rejected-placement", "verified-placement"};
        return names[static_cast<std::size_t>(state_)];
    }

    bool awaiting() const { return state_ == State::Awaiting; }

    void request() { state_ = State::Awaiting; }

    bool result(bool verified) {
        const bool pending = state_ == State::Awaiting || (slip("late-result") && state_ == State::Rejected);
        if (!pending) return false;
        state_ = verified ? State::Verified : State::Rejected;
        return verified;
    }

    bool canRace(bool samePawn) const {
        return state_ == State::InitialSpawn || (state_ == State::Verified && (samePawn || slip("any-pawn")));
    }

private:
    State state_ = State::InitialSpawn;
};

struct DriveConditions {
    bool hasMode = false, circuitReady = false, menuOpen = false, enginePaused = false;
    bool focusSuspended = false, raceFinished = false, placementReady = false;
};

enum class Drive { NoMode, Unplaced, NoCircuit, Unfocused, InMenu, Paused, Finished, Allowed };

inline Drive decide(const DriveConditions& c) {
    if (!c.hasMode) return Drive::NoMode;
    if (!c.placementReady && !slip("drive-without-grid")) return Drive::Unplaced;
    if (!c.circuitReady) return Drive::NoCircuit;
    if (c.focusSuspended) return Drive::Unfocused;
    if (c.menuOpen) return Drive::InMenu;
    if (c.enginePaused) return Drive::Paused;
    return c.raceFinished ? Drive::Finished : Drive::Allowed;
}

using Vec3 = std::array<double, 3>;

struct Move {
    bool engineAccepted = false, chassisReady = false;
    Vec3 targetPosition{}, position{};
    Vec3 targetRotation{}, rotation{};  // yaw, pitch, roll
    Vec3 linearVelocity{}, angularVelocity{};
};

enum class Landing { Rejected, BadPose, Misplaced, Turned, Tilted, NoPhysics, BadMotion, Moving, Verified };

inline bool allFinite(const Vec3& v) { return std::isfinite(v[0]) && std::isfinite(v[1]) && std::isfinite(v[2]); }
inline double length(const Vec3& v) { return std::hypot(std::hypot(v[0], v[1]), v[2]); }

inline Landing judge(const Move& m) {
    const auto aligned = [&](std::size_t axis) {
        const double error = m.rotation[axis] - m.targetRotation[axis];
        return std::abs(slip("unwrapped-angles") ? error : std::remainder(error, 360.0)) <= 2;
    };
    const auto still = [](const Vec3& v) {
        return (slip("per-axis-speed") ? std::max({std::abs(v[0]), std::abs(v[1]), std::abs(v[2])}) : length(v)) <= 1;
    };
    Vec3 offset{};
    for (std::size_t i = 0; i < 3; ++i) offset[i] = m.position[i] - m.targetPosition[i];
    const bool close = slip("strict-distance") ? length(offset) < 5 : length(offset) <= 5;

    if (!m.engineAccepted) return Landing::Rejected;
    for (const Vec3& part : {m.targetPosition, m.position, m.targetRotation, m.rotation}) {
        if (!allFinite(part)) return Landing::BadPose;
    }
    if (!close) return Landing::Misplaced;
    if (!aligned(0)) return Landing::Turned;
    if (!aligned(1) || !aligned(2)) return Landing::Tilted;
    if (!m.chassisReady) return Landing::NoPhysics;
    if (!allFinite(m.linearVelocity) || !allFinite(m.angularVelocity)) return Landing::BadMotion;
    return still(m.linearVelocity) && still(m.angularVelocity) ? Landing::Verified : Landing::Moving;
}

struct Race {
    static constexpr double fee = 5, maxTime = std::numeric_limits<double>::max();
    static constexpr int maxCount = std::numeric_limits<int>::max();

    int gateCount, requiredLaps;
    int nextGate = 0, laps = 0, penalties = 0, recoveries = 0;
    double elapsed = 0, penaltyTotal = 0;

    Race(int gates, int lapsToRun) : gateCount(std::clamp(gates, 1, 256)), requiredLaps(std::max(lapsToRun, 1)) {}

    bool finished() const { return laps >= requiredLaps; }

    void advance(double dt) {
        if (!finished() && dt > 0 && dt <= maxTime - elapsed) elapsed += dt;
    }

    bool passGate(int gate) {
        if (finished() || gate != nextGate) return false;
        nextGate = (nextGate + 1) % gateCount;
        if (nextGate == 0) ++laps;
        return true;
    }

    // recover charges a copy, and keeps it only if teleport() verifies the move.
    template <class Teleport>
    bool recover(bool circuitReady, bool inactive, bool driverReady, Teleport teleport) {
        if (!circuitReady || inactive || !driverReady) return false;
        Race staged = *this;
        if (!staged.charge()) return false;
        if (slip("charge-before-move")) *this = staged;
        if (!teleport()) return false;
        *this = staged;
        return true;
    }

private:
    bool charge() {
        if (finished() || recoveries < 0 || recoveries == maxCount || penalties == maxCount) return false;
        const double clock = elapsed + fee, charged = clock - elapsed, total = penaltyTotal + charged;
        if (fee > maxTime - elapsed || !std::isfinite(total)) return false;
        if (charged < fee && !slip("rounded-fee")) return false;
        if (total - penaltyTotal < charged || total > clock) return false;
        elapsed = clock;
        penaltyTotal = total;
        ++penalties;
        ++recoveries;
        return true;
    }
};

}  // namespace sample
