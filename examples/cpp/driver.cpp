// Puts the sample rules behind modelcheck.hpp. To test your own game, copy this
// file, include your headers instead, and keep the rules that you have.
//
//   g++ -std=c++20 -ffp-contract=off -o driver examples/cpp/driver.cpp
//   modelcheck conform -- ./driver
//   modelcheck conform -- ./driver --slip per-axis-speed

#include "braking_rules.hpp"
#include "modelcheck.hpp"
#include "race_rules.hpp"

using modelcheck::Call;

static void restartGuard(Call& call) {
    static sample::RestartGuard guard;
    if (call.is("new")) guard = {};
    if (call.is("request")) guard.request();
    if (call.is("result")) call.out("accepted", guard.result(call.flag("verified")));
    if (call.is("can_race")) call.out("can_race", guard.canRace(call.flag("same_pawn")));
    call.out("state", guard.name());
}

static void drive(Call& call) {
    static const char* const decisions[] = {"no-authoritative-mode", "restart-placement-unverified", "circuit-not-ready",
                                            "focus-suspended", "menu-open", "engine-paused", "race-finished", "allowed"};
    const auto decision = sample::decide({call.flag("has_authoritative_mode"), call.flag("circuit_ready"),
                                          call.flag("menu_open"), call.flag("engine_paused"), call.flag("focus_suspended"),
                                          call.flag("race_finished"), call.flag("restart_placement_ready")});
    call.out("decision", decisions[static_cast<int>(decision)]).out("allowed", decision == sample::Drive::Allowed);
}

static void teleport(Call& call) {
    static const char* const decisions[] = {"engine-rejected", "nonfinite-pose", "position-mismatch", "heading-mismatch",
                                            "orientation-mismatch", "post-move-physics-unavailable",
                                            "nonfinite-post-move-motion", "residual-motion", "verified"};
    const auto landing = sample::judge({call.flag("engine_accepted"), call.flag("chassis_ready"),
                                        call.numbers<3>("target_position_cm"), call.numbers<3>("actual_position_cm"),
                                        call.numbers<3>("target_ypr_deg"), call.numbers<3>("actual_ypr_deg"),
                                        call.numbers<3>("linear_velocity_cm_s"), call.numbers<3>("angular_velocity_deg_s")});
    call.out("decision", decisions[static_cast<int>(landing)]).out("verified", landing == sample::Landing::Verified);
}

static void recovery(Call& call) {
    static sample::Race race(1, 1);
    if (call.is("new")) {
        race = {call.integer("gate_count"), call.integer("required_laps")};
        race.recoveries = call.integer("recovery_count");
        call.out("gate_count", race.gateCount).out("required_laps", race.requiredLaps);
    }
    if (call.is("advance")) race.advance(call.number("dt_s"));
    if (call.is("pass_gate")) call.out("accepted", race.passGate(call.integer("gate")));
    if (call.is("recover")) {
        bool called = false;
        const bool charged = race.recover(call.flag("circuit_ready"), call.flag("inactive"), call.flag("driver_ready"), [&] {
            called = true;
            return call.flag("teleport_verified");
        });
        call.out("charged", charged).out("teleport_called", called);
    }
    call.out("elapsed_s", race.elapsed).out("recovery_count", race.recoveries);
    call.out("penalty_count", race.penalties).out("penalty_total_s", race.penaltyTotal);
    call.out("next_gate", race.nextGate).out("completed_laps", race.laps).out("finished", race.finished());
}

static void brakeHeat(Call& call) {
    static sample::BrakeHeat brakes;
    if (call.is("new")) brakes = {};
    if (call.is("reset")) brakes.reset();
    if (call.is("suspend")) brakes.suspend();
    if (call.is("observe")) {
        brakes.observe(call.number("dt_s"), call.number("forward_speed_cm_s"), call.flag("service_brake"),
                       call.flag("driving_allowed"));
        call.out("faded", brakes.multiplier() < 1);
    }
    call.out("valid", brakes.valid).out("heat", brakes.heat).out("multiplier", brakes.multiplier());
}

static void reverseLimit(Call& call) {
    const auto result = sample::limitReverse(call.numbers<2>("velocity_cm_s"), call.numbers<2>("forward"), call.flag("arcade"));
    call.out("valid", result.valid).out("limited", result.limited).out("velocity_cm_s", result.velocity);
}

static void brakeDistance(Call& call) {
    static sample::BrakeDistance estimate;
    if (call.is("new")) estimate = {};
    if (call.is("suspend") || call.is("reset")) estimate.clear();
    if (call.is("observe")) {
        call.out("accepted", estimate.observe(call.number("dt_s"), call.number("planar_speed_cm_s"),
                                              call.number("forward_speed_cm_s"), call.flag("braking")));
    }
    call.out("live", estimate.live()).out("pairs", estimate.pairs());
    call.out("distance_m", estimate.metres()).out("deceleration_m_s2", estimate.metresPerSecondSquared());
}

// chooseSlip reads `--slip NAME`, and lists the names after any other arguments.
static bool chooseSlip(int argc, char** argv) {
    if (argc == 1) return true;
    if (argc == 3 && std::string_view(argv[1]) == "--slip") sample::chosenSlip = argv[2];
    if (std::ranges::any_of(sample::slips, sample::slip)) return true;
    std::cerr << "usage: driver [--slip NAME], where NAME is one of:\n";
    for (const char* name : sample::slips) std::cerr << "  " << name << '\n';
    return false;
}

int main(int argc, char** argv) {
    if (!chooseSlip(argc, argv)) return 2;
    modelcheck::Driver driver;
    driver.rule("restart_guard", restartGuard);
    driver.rule("drive", drive);
    driver.rule("teleport", teleport);
    driver.rule("recovery", recovery);
    driver.rule("brake_heat", brakeHeat);
    driver.rule("reverse_limit", reverseLimit);
    driver.rule("brake_distance", brakeDistance);
    return driver.serve();
}
