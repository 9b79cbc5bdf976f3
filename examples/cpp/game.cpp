// A small threaded game that follows the default policy and writes a log for
// `modelcheck audit`. Frames, input and physics each have a thread.
//
//   g++ -std=c++20 -ffp-contract=off -pthread -o game examples/cpp/game.cpp
//   ./game > clean.jsonl
//   ./game --lose-tick > lost-tick.jsonl

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <thread>

#include "modelcheck.hpp"
#include "race_rules.hpp"

using modelcheck::Fields;
using namespace std::chrono_literals;

class Game {
public:
    Game(modelcheck::Log& log, bool loseTick) : log_(log), loseTick_(loseTick) {
        log_.begin(Fields().add("pawn", pawn_).add("circuit_ready", true));
    }

    void tick(double dt) {
        handle("frames", "tick", Fields().add("dt_s", dt).add("crossing", "none"), [&](Lock&, Fields& seen) {
            if (racing()) race_.advance(dt);
            seen.add("motor_drove", racing());
            ++frames_;
            framePassed_.notify_all();
        });
    }

    void recover(bool lands) {
        handle("input", "recover", {}, [&](Lock& lock, Fields& seen) {
            race_.recover(true, !racing(), true, [&] {
                // The fault: waiting for the next frame lets go of the lock, so that
                // frame's time goes on a race which the staged copy then replaces.
                if (loseTick_) awaitFrames(lock, 1);
                else std::this_thread::sleep_for(3ms);
                seen.add("verified", lands);
                return lands;
            });
        });
    }

    // restart returns the thread on which the engine will report the placement.
    [[nodiscard]] std::thread restart(bool lands) {
        int attempt = 0;
        handle("input", "restart", {}, [&](Lock&, Fields& seen) {
            guard_.request();
            attempt = ++attempt_;
            placedPawn_ = 0;
            movedPawn_ = pawn_;
            worldPaused_ = pauseLatch_ = focusLatch_ = false;
            race_ = {race_.gateCount, race_.requiredLaps};
            seen.add("attempt", attempt).add("late", true);
        });
        return std::thread([this, attempt, lands] {
            awaitFrames(1);
            handle("physics", "placement_result", Fields().add("attempt", attempt).add("verified", lands), [&](Lock&, Fields&) {
                if (attempt == attempt_ && guard_.result(lands)) placedPawn_ = movedPawn_;
            });
        });
    }

    void pauseKey() {
        handle("input", "pause", {}, [&](Lock&, Fields&) {
            worldPaused_ = pauseLatch_ = !inactive();
            focusLatch_ = false;
        });
    }

    void focus(bool has) {
        handle("input", has ? "gain_focus" : "lose_focus", {}, [&](Lock&, Fields&) {
            if (!has && !focusLatch_) worldPaused_ = focusLatch_ = true;
        });
    }

    void replacePawn(int fresh) {
        const int old = fresh - 1;
        handle("input", "spawn", Fields().add("pawn", fresh), [](Lock&, Fields&) {});
        handle("input", "possess", Fields().add("pawn", fresh), [&](Lock&, Fields&) { pawn_ = fresh; });
        handle("input", "destroy", Fields().add("pawn", old), [](Lock&, Fields&) {});
    }

    void awaitFrames(int count) {
        Lock lock(mutex_);
        awaitFrames(lock, count);
    }

private:
    using Lock = std::unique_lock<std::mutex>;

    // handle logs one call. It reads what it reports under the same lock as the
    // handler, so that no other thread's work gets into it.
    template <class Handler>
    void handle(const char* thread, const char* name, const Fields& inputs, Handler handler) {
        const auto call = log_.call(thread, name, inputs);
        Fields seen;
        {
            Lock lock(mutex_);
            handler(lock, seen);
            seen.add("elapsed_s", race_.elapsed).add("recovery_count", race_.recoveries).add("guard", guard_.name());
            seen.add("world_paused", worldPaused_).add("chassis_ready", true);
        }
        log_.done(call, seen);
    }

    void awaitFrames(Lock& lock, int count) {
        framePassed_.wait(lock, [&, goal = frames_ + count] { return frames_ >= goal; });
    }

    bool inactive() const { return worldPaused_ || pauseLatch_ || focusLatch_; }
    bool racing() const { return guard_.canRace(placedPawn_ == pawn_) && !inactive(); }

    modelcheck::Log& log_;
    const bool loseTick_;
    std::mutex mutex_;
    std::condition_variable framePassed_;
    sample::Race race_{4, 3};
    sample::RestartGuard guard_;
    int frames_ = 0, attempt_ = 0, pawn_ = 1, movedPawn_ = 0, placedPawn_ = 0;
    bool worldPaused_ = false, pauseLatch_ = false, focusLatch_ = false;
};

static void play(Game& game) {
    game.awaitFrames(2);
    game.recover(false);
    game.awaitFrames(1);
    game.recover(true);
    game.awaitFrames(2);

    game.pauseKey();
    game.recover(true);  // denied
    game.awaitFrames(1);
    game.pauseKey();
    game.focus(false);
    game.focus(true);
    game.awaitFrames(1);

    game.restart(false).join();
    game.awaitFrames(1);
    game.restart(true).join();
    game.awaitFrames(2);
    game.replacePawn(2);  // the new pawn was never placed, so it may not race
    game.awaitFrames(1);
    game.restart(true).join();
    game.awaitFrames(2);
}

int main(int argc, char** argv) {
    const bool loseTick = argc == 2 && std::string_view(argv[1]) == "--lose-tick";
    if (argc > 1 && !loseTick) {
        std::cerr << "usage: game [--lose-tick]\n";
        return 2;
    }
    modelcheck::Log log([](const std::string& line) { std::cout << line << std::endl; });
    Game game(log, loseTick);
    std::atomic<bool> over = false;
    std::thread frames([&] {
        for (; !over; std::this_thread::sleep_for(2ms)) game.tick(1.0 / 64);
    });
    play(game);
    over = true;
    frames.join();
}
