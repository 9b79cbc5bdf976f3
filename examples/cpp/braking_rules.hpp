// A sample implementation of the braking rules, standing in for a game's own
// header. It knows nothing of modelcheck.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "slips.hpp"

namespace sample {

struct BrakeHeat {
    static constexpr double ambient = 0.20;

    double heat = ambient;
    bool valid = false;

    void reset() { *this = {}; }

    void suspend() {
        if (slip("suspend-cools")) reset();
        valid = false;
    }

    void observe(double dt, double forwardSpeed, bool serviceBrake, bool drivingAllowed) {
        const double speed = std::abs(forwardSpeed);
        const bool frameFits = slip("nan-frame") ? !(dt <= 0 || dt > 0.10) : dt > 0 && dt <= 0.10;
        valid = drivingAllowed && frameFits && speed <= 10000;
        if (!valid) return;
        const double pace = std::min(speed / 5000, 1.0);
        const double gain = serviceBrake && speed > 400 ? 0.115 * pace : 0;
        const double loss = (0.04 + 0.04 * pace) * (heat - ambient);
        heat = std::clamp(heat + dt * (gain - loss), ambient, 1.0);
    }

    double multiplier() const { return valid ? 1 - 0.26 * std::clamp((heat - 0.62) / 0.38, 0.0, 1.0) : 1; }
};

using Vec2 = std::array<double, 2>;

struct ReverseResult {
    bool valid = false, limited = false;
    Vec2 velocity{};
};

inline ReverseResult limitReverse(Vec2 velocity, Vec2 heading, bool arcade) {
    const double cap = arcade ? 1350 : 1000, size = std::hypot(heading[0], heading[1]);
    if (!std::isfinite(size) || size < 0.01 || !std::isfinite(std::hypot(velocity[0], velocity[1]))) return {};
    if (!slip("raw-heading")) heading = {heading[0] / size, heading[1] / size};
    const double along = velocity[0] * heading[0] + velocity[1] * heading[1];
    if (!std::isfinite(along)) return {};
    if (along >= -cap - 1e-7) return {true, false, velocity};
    const Vec2 limited = {velocity[0] + heading[0] * (-cap - along), velocity[1] + heading[1] * (-cap - along)};
    if (!std::isfinite(limited[0]) || !std::isfinite(limited[1])) return {};
    return {true, true, limited};
}

class BrakeDistance {
public:
    void clear() { *this = {}; }

    // observe returns whether the frame made a plausible pair with the one before.
    bool observe(double dt, double speed, double forwardSpeed, bool braking) {
        if (!braking || !between(dt, 0.001, 0.25) || !between(speed, 900, 10000) ||
            !between(forwardSpeed, speed * 0.88, speed + 5)) {
            clear();
            return false;
        }
        const double previous = speed_, deceleration = (previous - speed) / dt;
        speed_ = speed;
        if (previous == 0) return false;
        smoothed_ = pairs_ == 0 ? deceleration : smoothed_ + dt / (0.22 + dt) * (deceleration - smoothed_);
        if (!between(deceleration, 75, 2000) || projection() > 2000) {
            clear();
            if (slip("stale-baseline")) speed_ = speed;
            return false;
        }
        ++pairs_;
        confirmed_ = std::min(300.0, confirmed_ + dt);
        return true;
    }

    int pairs() const { return pairs_; }
    bool live() const { return pairs_ >= 3 && confirmed_ >= 0.12; }
    double metres() const { return live() ? projection() : 0; }
    double metresPerSecondSquared() const { return live() ? smoothed_ * 0.01 : 0; }

private:
    static bool between(double x, double low, double high) { return x >= low && x <= high; }
    double projection() const { return 0.01 * speed_ * speed_ / (2 * smoothed_); }

    double speed_ = 0;  // 0 while there is no baseline
    double smoothed_ = 0, confirmed_ = 0;
    int pairs_ = 0;
};

}  // namespace sample
