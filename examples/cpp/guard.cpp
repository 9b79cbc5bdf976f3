// The guard of examples/machines/guard.toml, and all that it takes to bind it.
//
//   g++ -std=c++20 -o guard examples/cpp/guard.cpp
//   modelcheck lockstep examples/machines/guard.toml -- ./guard
//   ./guard TESTS

#include "modelcheck.hpp"

// The code under test. It knows nothing of modelcheck.
class Guard {
public:
    bool canRace() const { return state_ == Initial || state_ == Verified; }
    const char* name() const { return std::array{"initial", "awaiting", "rejected", "verified"}[state_]; }
    int attempt() const { return attempt_; }

    // restart returns the tag that the move's result must have.
    int restart() {
        state_ = Awaiting;
        return ++attempt_;
    }

    void placed(int tag, bool landed) {
        if (state_ == Awaiting && tag == attempt_) state_ = landed ? Verified : Rejected;
    }

private:
    enum { Initial, Awaiting, Rejected, Verified } state_ = Initial;
    int attempt_ = 0;
};

int main(int argc, char** argv) {
    modelcheck::Lockstep<Guard, int> lockstep([](auto&) { return Guard(); });
    lockstep.event("restart", [](Guard& guard, auto& step) { step.call("place", guard.restart()); });
    lockstep.result("place", [](Guard& guard, auto& step, int tag) { guard.placed(tag, step.arg("outcome").is("landed")); });
    lockstep.event("frame", [](Guard& guard, auto& step) { step.effect("drove", guard.canRace()); });
    lockstep.gate("can_race", &Guard::canRace);
    lockstep.state("guard", &Guard::name);
    lockstep.key([](const Guard& guard, const auto& step, modelcheck::Key& key) {
        key.add(guard.name(), !step.pending().empty() && step.pending().back().tag == guard.attempt());
    });
    if (argc < 2) return lockstep.serve();

    const modelcheck::Replayed replayed = lockstep.replay(argv[1]);
    std::cout << replayed.report();
    return replayed.passed() ? 0 : 1;
}
