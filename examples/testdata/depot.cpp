// Exercises modelcheck.hpp for lockstep_test.go, in the surroundings of an Unreal project for iOS.
//
//   depot serve [SLIP]         answers lockstep for depot.toml
//   depot replay FILE [SLIP]   replays its tests, with a class that cannot be copied
//   depot numbers              reads a number a line and writes it back, in the environment's locale
//   depot conform | log        write bit-fields for conform and for audit
//   depot guard-log [SLIP]     writes a log of machines/guard.toml

// The standard library comes first, as it does in Unreal: the macros below are not its concern.
#include <algorithm>
#include <array>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstring>
#include <fstream>
#include <functional>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

// iOS 15 lacks these for floating point, and std::format with them.
#pragma GCC poison to_chars from_chars format format_to

#define UNUSABLE @
#define check(...) UNUSABLE
#define checkf(...) UNUSABLE
#define checkSlow(...) UNUSABLE
#define checkNoEntry(...) UNUSABLE
#define verify(...) UNUSABLE
#define verifyf(...) UNUSABLE
#define ensure(...) UNUSABLE
#define ensureMsgf(...) UNUSABLE
#define unimplemented(...) UNUSABLE
#define require(...) UNUSABLE
#define min(...) UNUSABLE
#define max(...) UNUSABLE
#define TEXT(...) UNUSABLE
#define Yield(...) UNUSABLE
#define PI UNUSABLE
#define IN UNUSABLE
#define OUT UNUSABLE
#define OPTIONAL UNUSABLE
#define CONSTEXPR UNUSABLE
#define CONST UNUSABLE
#define FORCEINLINE UNUSABLE
#define ERROR UNUSABLE
#define DELETE UNUSABLE
#define TRUE UNUSABLE
#define FALSE UNUSABLE
#define GetObject UNUSABLE
#define interface UNUSABLE
#define near UNUSABLE
#define far UNUSABLE
#define small UNUSABLE
#define nil UNUSABLE
#define Nil UNUSABLE
#define YES UNUSABLE
#define NO UNUSABLE

#include "../cpp/modelcheck.hpp"

using uint8 = std::uint8_t;
using modelcheck::Fields;
using Step = modelcheck::Step<int>;

enum class Cargo { Empty, Sand, Steel };
constexpr std::array cargoNames = {"empty", "sand", "steel"};
static const char* nameOf(Cargo cargo) { return cargoNames[static_cast<std::size_t>(cargo)]; }

static std::string_view slip;

struct Depot {
    explicit Depot(Step& world) : step(world), bNight(world.input("night").flag()), bDry(0) {}

    bool canShip() const { return atGate && bDry; }

    void lift(std::size_t bay, Cargo cargo) {
        step.call("lift", Fields().add("b", slip == "wrong-bay" ? 0 : bay).add("c", nameOf(cargo)), attempt);
    }

    void load(std::size_t bay, Cargo cargo) {
        if (blocked[bay] && slip != "extra-call") return;
        ++attempt;
        tries = 0;
        if (slip != "no-call") lift(bay, cargo);
    }

    void lifted(int tag, std::size_t bay, Cargo cargo, bool done) {
        if (tag != attempt && slip != "untagged") return;
        if (done) stock[bay] = cargo;
        else if (tries < 1) ++tries, lift(bay, cargo);
    }

    void ship(std::size_t bay) {
        if (!canShip() || stock[bay] == Cargo::Empty) return;
        step.effect("balance", 1);
        step.call("open_gate");
        if (slip != "always-calm") step.effect("calm", !jammed);
        if (jammed) return;
        step.effect("balance", -1);
        step.effect(slip == "misspelt" ? "shiped" : "shipped", nameOf(std::exchange(stock[bay], Cargo::Empty)));
        served = atGate;
    }

    Step& step;
    std::array<Cargo, 2> stock{};
    std::vector<bool> blocked;
    std::optional<int> served, atGate;
    int attempt = 0;
    uint8 tries = 0;
    bool jammed = false;
    uint8 bNight : 1, bDry : 1;
};

// An Actor can be neither copied nor moved, and there is one at a time.
struct Actor : Depot {
    explicit Actor(Step& world) : Depot(world) {
        if (++alive > 1) std::abort();
    }
    Actor(const Actor&) = delete;
    ~Actor() { --alive; }
    static inline int alive = 0;
};

template <class T>
void bindNames(modelcheck::Lockstep<T, int>& lockstep) {
    lockstep.inputs([](Depot& depot, Step& step) {
        depot.blocked = step.input("blocked").as<std::vector<bool>>();
        depot.bDry = step.input("weather").is("dry");
        depot.atGate = step.input("at_gate").as<std::optional<int>>();
        depot.jammed = step.input(slip == "no-input" ? "jam" : "jammed").flag();
    });
    lockstep.event("load", [](Depot& depot, Step& step) { depot.load(step.arg("b").as<std::size_t>(), step.arg("c").among<Cargo>(cargoNames)); });
    lockstep.event("ship", [](Depot& depot, Step& step) { depot.ship(step.arg("b").as<std::size_t>()); });
    lockstep.event("dusk", [](Depot& depot) { depot.bNight = slip != "no-night"; });
    lockstep.result("lift", [](Depot& depot, Step& step, int tag) {
        depot.lifted(tag, step.arg("b").as<std::size_t>(), step.arg("c").among<Cargo>(cargoNames), step.arg("outcome").is("done"));
    });
    lockstep.ignore({"arrive", "block"});
    if (slip != "unbound") lockstep.ignore({"rain"});

    lockstep.gate("can_ship", &Depot::canShip);
    lockstep.gate("full", [](const Depot& depot) { return 2 - std::ranges::count(depot.stock, Cargo::Empty); });
    lockstep.state("stock", [](const Depot& depot) { return std::array{nameOf(depot.stock[0]), nameOf(depot.stock[1])}; });
    lockstep.state("served", &Depot::served);
    lockstep.state("tries", &Depot::tries);
    lockstep.state("night", [](const Depot& depot) { return depot.bNight; });
}

static int serve() {
    modelcheck::Lockstep<Depot, int> lockstep([](Step& step) { return Depot(step); });
    bindNames(lockstep);
    lockstep.key([](const Depot& depot, const Step& step, modelcheck::Key& key) {
        key.add(depot.stock, depot.served, depot.tries, depot.bNight);
        key.add(std::ranges::count(step.pending(), depot.attempt, &modelcheck::Pending<int>::tag));
    });
    return lockstep.serve();
}

static int replay(const char* path) {
    modelcheck::Lockstep<Actor, int> lockstep([](Step& step) { return std::make_unique<Actor>(step); });
    bindNames(lockstep);
    const modelcheck::Replayed replayed = lockstep.replay(path);
    std::cout << replayed.report() << "returned after " << replayed.steps << " steps\n";
    return replayed.passed() ? 0 : 1;
}

static int numbers() {
    std::setlocale(LC_ALL, "");
    std::printf("%.1f\n", 0.5);  // to show which locale this is
    for (std::string line; std::getline(std::cin, line);) {
        std::puts(Fields().add("x", modelcheck::Call(R"({"in":{"x":)" + line + "}}").number("x")).json().c_str());
    }
    return 0;
}

struct Flags {
    uint8 bAllowed : 1, bPaused : 1;
    uint8 count;
};

static int conform() {
    modelcheck::Driver driver;
    driver.rule("drive", [](modelcheck::Call& call) {
        const char* const decision = !call.flag("has_authoritative_mode") ? "no-authoritative-mode"
                                   : !call.flag("restart_placement_ready") ? "restart-placement-unverified"
                                   : !call.flag("circuit_ready") ? "circuit-not-ready"
                                   : call.flag("focus_suspended") ? "focus-suspended"
                                   : call.flag("menu_open") ? "menu-open"
                                   : call.flag("engine_paused") ? "engine-paused"
                                   : call.flag("race_finished") ? "race-finished" : "allowed";
        Flags flags{};
        flags.bAllowed = decision == std::string_view("allowed");
        call.out("decision", decision).out("allowed", flags.bAllowed);
    });
    return driver.serve();
}

static int writeLog() {
    modelcheck::Log log([](const std::string& line) { std::cout << line << '\n'; });
    const Flags flags{1, slip == "paused", 1};
    log.begin(Fields().add("pawn", flags.count).add("circuit_ready", flags.bAllowed));
    const auto recover = log.call("game", "recover");
    log.done(recover, Fields().add("verified", flags.bAllowed).add("world_paused", flags.bPaused).add("recovery_count", flags.count));
    return 0;
}

static int writeGuardLog() {
    modelcheck::Log log([](const std::string& line) { std::cout << line << '\n'; });
    const Flags flags{1, slip == "stale", 1};
    log.begin("guard", Fields().add("state", Fields().add("guard", "initial")));
    for (int tag = 1; tag <= 2; ++tag) {
        const auto restart = log.call("input", "restart");
        log.done(restart, Fields().add("calls", std::array{Fields().add("name", "place")})
                              .add("answers", std::array{Fields().add("late", flags.bAllowed).add("attempt", tag)}));
    }
    const auto result = log.call("physics", "place_result", Fields().add("attempt", 1).add("args", Fields().add("outcome", "landed")));
    log.done(result, Fields().add("effects", Fields()).add("gates", Fields().add("can_race", flags.bPaused)));
    return 0;
}

int main(int argc, char** argv) {
    const std::string_view mode = argv[1];
    if (argc == (mode == "replay" ? 4 : 3)) slip = argv[argc - 1];
    if (mode == "replay") return replay(argv[2]);
    if (mode == "guard-log") return writeGuardLog();
    return mode == "serve" ? serve() : mode == "numbers" ? numbers() : mode == "conform" ? conform() : writeLog();
}
