// Puts the sample race director behind modelcheck.hpp. To test your own, copy this
// file, and implement your engine's interface in place of the sample's.
//
//   g++ -std=c++20 -O2 -ffp-contract=off -o director examples/cpp/director.cpp
//   modelcheck lockstep latebrake -- ./director
//   modelcheck lockstep latebrake -- ./director --slip missed-epoch
//   modelcheck lockstep latebrake --assume pawns=1 --assume callbacks=1 -- ./director --key
//   ./director --tests FILE

#include "modelcheck.hpp"
#include "race_director.hpp"

using modelcheck::Value;
using sample::RaceDirector;
using sample::Ticket;
using sample::WeakPawn;
using Step = modelcheck::Step<Ticket>;

// A reading that is left out is zero.
static sample::Vec3 reading(Value answer, std::string_view name) { return answer.find(name).as<sample::Vec3>(); }

static sample::Move readMove(Value answer) {
    return {answer["engine_accepted"].flag(),        answer["chassis_ready"].flag(),
            reading(answer, "target_position_cm"),   reading(answer, "actual_position_cm"),
            reading(answer, "target_ypr_deg"),       reading(answer, "actual_ypr_deg"),
            reading(answer, "linear_velocity_cm_s"), reading(answer, "angular_velocity_deg_s")};
}

// placeOf returns a pawn's place among the living, or -1.
static int placeOf(std::uint64_t serial, const Step& step) {
    int place = 0;
    for (const Value pawn : step.input("living")) {
        if (!pawn.isNone() && pawn.as<std::uint64_t>() == serial) return place;
        ++place;
    }
    return -1;
}

// A Rig is a director with an engine that does whatever modelcheck says.
class Rig final : public sample::Engine {
public:
    RaceDirector director{sample::Race(1, 3)};

    explicit Rig(Step& step) : step_(step) {}

    void readInputs() {
        director.attach(*this);  // a copy's director still points at the original
        player_ = {step_.input("address").as<std::optional<std::uintptr_t>>().value_or(0),
                   step_.input("pawn").as<std::optional<std::uint64_t>>().value_or(0)};
        circuitReady_ = step_.input("circuit_ready").flag();
        paused_ = step_.input("world_paused").flag();
        chassisReady_ = step_.input("chassis_ready").flag();
    }

    // cross runs a frame in which the car ends a lap, with so many left to run as it begins.
    void cross(int lapsLeft) {
        sample::Race& race = director.race();
        if (!race.finished()) race.requiredLaps = race.laps + lapsLeft;
        director.tick(step_.arg("dt_s").number(), true);
    }

    // reportRace gives the effects that show on the real clock and counters.
    void reportRace() {
        const sample::Race& race = director.race();
        const double fee = race.penaltyTotal - reported_.penaltyTotal, driven = race.elapsed - reported_.elapsed - fee;
        if (driven != 0) step_.effect(driven > 0 ? "clock_ran" : "time_lost", true);
        if (fee != 0) step_.effect("fee_s", fee);
        if (race.recoveries != reported_.recoveries) step_.effect("recoveries", race.recoveries - reported_.recoveries);
        if (race.laps > reported_.laps) step_.effect("scored", true);
        reported_ = race;
    }

    WeakPawn player() const override { return player_; }
    bool chassisReady() const override { return chassisReady_; }
    bool circuitReady() const override { return circuitReady_; }
    bool paused() const override { return paused_; }

    void setPaused(bool paused) override {
        if (paused != paused_ && accepts(paused ? "pause_world" : "unpause_world")) paused_ = paused;
    }

    bool saveCareer() override { return step_.input("career_saved").flag(); }
    bool canRecordPenalty() override { return accepts("stage_fee"); }

    void announceNewRace() override {
        step_.effect("race_reset", true);
        reported_ = sample::Race(1, 1);
    }

    std::uint32_t revision(const WeakPawn& pawn) const override {
        const auto car = std::ranges::find(cars_, pawn.serial, &Car::serial);
        return car == cars_.end() ? 0 : car->revision;
    }

    void revise(const WeakPawn& pawn) override {
        auto car = std::ranges::find(cars_, pawn.serial, &Car::serial);
        if (car == cars_.end()) {
            car = std::ranges::find_if(cars_, [&](const Car& old) { return placeOf(old.serial, step_) < 0; });
            *car = {pawn.serial, 0};
        }
        ++car->revision;
    }

    void moveToGrid(const Ticket& ticket) override { noteMove(step_.call("move_to_grid", ticket)); }
    sample::Move moveToLanding() override { return readMove(noteMove(step_.call("move_to_landing"))); }
    void moveRival() override { step_.effect("rival_moved", true); }

    void drivePlayer() override { step_.effect("motor_drove", true); }
    void neutralisePlayer() override { step_.effect("neutralised", true); }
    void driveRival() override { step_.effect("rival_drove", true); }

private:
    struct Car {
        std::uint64_t serial = 0;
        std::uint32_t revision = 0;
    };

    bool accepts(std::string_view call) { return step_.call(call)["outcome"].is("accepted"); }

    // A move reaches the engine only with a pawn and a finite target.
    Value noteMove(Value answer) {
        if (player_ && sample::allFinite(reading(answer, "target_position_cm"))) {
            step_.effect("teleported", true);
            chassisReady_ = answer["chassis_ready"].flag();
        }
        return answer;
    }

    Step& step_;
    WeakPawn player_;
    bool circuitReady_ = false, paused_ = false, chassisReady_ = false;
    std::array<Car, 6> cars_;  // as many as `--assume pawns` allows
    sample::Race reported_ = director.race();
};

// makeKey holds all that the director's future depends on. The director only compares its
// counters for equality, so each is reduced to whether it is current. The clock is left out: on
// modelcheck's frame times it never rounds, and `stage_fee` stands in for its refusals.
static void makeKey(const Rig& rig, const Step& step, modelcheck::Key& key) {
    const RaceDirector::Session& s = rig.director.session();
    key.add(s.guard.name(), placeOf(s.placedPawn.serial, step), s.failedPlacements, rig.director.race().finished());
    key.add(s.menuOpen, s.pausedByPlayer, s.pausedByFocus, s.sample.has_value());
    if (s.sample) {
        const int place = placeOf(s.sample->pawn.serial, step);
        key.add(place, place >= 0 && s.sample->revision == rig.revision(s.sample->pawn), s.sample->epoch == s.epoch);
    }
    std::size_t age = step.pending().size();
    for (const auto& late : step.pending()) {
        --age;
        if (late.tag.attempt == s.attempt) key.add(age, placeOf(late.tag.pawn.serial, step), late.tag.pawn.serial != 0);
    }
}

static void bindNames(modelcheck::Lockstep<Rig, Ticket>& lockstep) {
    lockstep.inputs([](Rig& rig, Step&) { rig.readInputs(); });
    lockstep.after([](Rig& rig, Step&) { rig.reportRace(); });

    lockstep.event("tick", [](Rig& rig, Step& step) { rig.director.tick(step.arg("dt_s").number(), false); });
    lockstep.event("cross", [](Rig& rig) { rig.cross(2); });
    lockstep.event("finish", [](Rig& rig) { rig.cross(1); });
    lockstep.event("restart", [](Rig& rig) { rig.director.restart(); });
    lockstep.result("move_to_grid", "placement_result",
                    [](Rig& rig, Step& step, const Ticket& ticket) { rig.director.onPlacement(ticket, readMove(step.args())); });
    lockstep.event("recover", [](Rig& rig) { rig.director.recover(); });
    lockstep.event("recover_rival", [](Rig& rig) { rig.director.onRivalStuck(); });
    lockstep.event("pause", [](Rig& rig) { rig.director.onPauseKey(); });
    lockstep.event("open_menu", [](Rig& rig) { rig.director.openMenu(); });
    lockstep.event("close_menu", [](Rig& rig) { rig.director.closeMenu(); });
    lockstep.event("lose_focus", [](Rig& rig) { rig.director.onFocusLost(); });
    lockstep.event("gain_focus", [](Rig& rig) { rig.director.onFocusGained(); });
    lockstep.ignore({"spawn", "possess", "unpossess", "destroy", "break_physics", "mend_physics", "engine_pause", "engine_unpause"});

    // The gates clock, recover and rival are all `racing` here. They and motor show in the effects.
    lockstep.gate("placement", [](const Rig& rig) { return rig.director.placed(); });
    lockstep.gate("inactive", [](const Rig& rig) { return rig.director.suspended(); });
    lockstep.gate("sample", [](const Rig& rig) { return rig.director.onTrack(); });
    lockstep.gate("racing", [](const Rig& rig) { return rig.director.racing(); });
    lockstep.gate("restart_warning", [](const Rig& rig) { return rig.director.showsRestartWarning(); });
    lockstep.state("guard", [](const Rig& rig) { return rig.director.session().guard.name(); });
    lockstep.state("menu_open", [](const Rig& rig) { return rig.director.session().menuOpen; });
    lockstep.state("pause", [](const Rig& rig) { return rig.director.session().pausedByPlayer; });
    lockstep.state("focus", [](const Rig& rig) { return rig.director.session().pausedByFocus; });
    lockstep.state("finished", [](const Rig& rig) { return rig.director.race().finished(); });
}

static int usage() {
    std::cerr << "usage: director [--key] [--tests FILE] [--slip NAME], where NAME is one of:\n";
    for (const char* name : sample::wiringSlips) std::cerr << "  " << name << '\n';
    return 2;
}

int main(int argc, char** argv) {
    modelcheck::Lockstep<Rig, Ticket> lockstep([](Step& step) { return Rig(step); });
    bindNames(lockstep);

    const char* tests = nullptr;
    for (int i = 1; i < argc; ++i) {
        const std::string_view flag = argv[i];
        if (flag == "--key") {
            lockstep.key(makeKey);
        } else if (flag == "--tests" && i + 1 < argc) {
            tests = argv[++i];
        } else if (flag == "--slip" && i + 1 < argc) {
            sample::chosenSlip = argv[++i];
            if (!std::ranges::any_of(sample::wiringSlips, sample::slip)) return usage();
        } else {
            return usage();
        }
    }
    if (!tests) return lockstep.serve();

    const modelcheck::Replayed replayed = lockstep.replay(tests);
    std::cout << replayed.report() << (replayed.passed() ? "Passed: " : "Failed: ") << replayed.steps << " steps run.\n";
    return replayed.passed() ? 0 : 1;
}
