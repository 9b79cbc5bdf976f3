// A sample race director, standing in for a game's own: it wires the rules of
// race_rules.hpp to an engine. It knows nothing of modelcheck.
#pragma once

#include <cstdint>
#include <optional>

#include "race_rules.hpp"
#include "slips.hpp"

namespace sample {

// A WeakPawn outlives its pawn. The engine gives a dead pawn's address to a new one, but never its serial.
struct WeakPawn {
    std::uintptr_t address = 0;
    std::uint64_t serial = 0;

    explicit operator bool() const { return serial != 0; }
    bool is(const WeakPawn& other) const {
        return *this && (slip("raw-pointer") ? address == other.address : serial == other.serial);
    }
};

// A Ticket goes to the engine with a move to the grid, and comes back with its result.
struct Ticket {
    std::uint64_t attempt = 0;
    WeakPawn pawn;
};

// Engine is all that the director needs from outside.
class Engine {
public:
    virtual WeakPawn player() const = 0;  // the possessed pawn, if any
    virtual bool chassisReady() const = 0;
    virtual bool circuitReady() const = 0;
    virtual bool paused() const = 0;
    virtual void setPaused(bool paused) = 0;  // which it may refuse

    virtual bool saveCareer() = 0;
    virtual bool canRecordPenalty() = 0;
    virtual void announceNewRace() = 0;

    // Each pawn counts the attempts to teleport it.
    virtual std::uint32_t revision(const WeakPawn& pawn) const = 0;
    virtual void revise(const WeakPawn& pawn) = 0;

    // moveToGrid answers through RaceDirector::onPlacement: at once, later, twice or never.
    virtual void moveToGrid(const Ticket& ticket) = 0;
    virtual Move moveToLanding() = 0;
    virtual void moveRival() = 0;

    virtual void drivePlayer() = 0;
    virtual void neutralisePlayer() = 0;
    virtual void driveRival() = 0;

protected:
    ~Engine() = default;
};

class RaceDirector {
public:
    // A Sample says under which circumstances the checkpoint last saw the car.
    struct Sample {
        WeakPawn pawn;
        std::uint32_t revision = 0;
        std::uint64_t epoch = 0;
    };

    struct Session {
        RestartGuard guard;
        WeakPawn placedPawn;
        std::uint64_t attempt = 0;  // counts restarts
        std::uint64_t epoch = 0;    // counts interruptions
        int failedPlacements = 0;   // in a row
        std::optional<Sample> sample;
        bool menuOpen = false;
        // The engine may refuse to pause, so the director remembers why it asked.
        bool pausedByPlayer = false, pausedByFocus = false;
    };

    explicit RaceDirector(const Race& race) : race_(race) {}
    void attach(Engine& engine) { engine_ = &engine; }

    Race& race() { return race_; }
    const Race& race() const { return race_; }
    const Session& session() const { return session_; }

    bool placed() const { return session_.guard.canRace(session_.placedPawn.is(engine_->player())); }
    bool suspended() const { return session_.menuOpen || session_.pausedByPlayer || session_.pausedByFocus || engine_->paused(); }
    bool onTrack() const { return engine_->circuitReady() && engine_->chassisReady() && !suspended(); }
    bool racing() const { return onTrack() && placed() && !race_.finished(); }
    bool showsRestartWarning() const { return engine_->circuitReady() && !placed(); }

    bool mayDrive() const {
        return engine_->chassisReady() && decide({.hasMode = true,
                                                  .circuitReady = engine_->circuitReady(),
                                                  .menuOpen = session_.menuOpen,
                                                  .enginePaused = engine_->paused() || session_.pausedByPlayer,
                                                  .focusSuspended = session_.pausedByFocus,
                                                  .raceFinished = race_.finished(),
                                                  .placementReady = placed()}) == Drive::Allowed;
    }

    // tick runs a frame. crossedGate: the car has passed the next gate's plane since the last one.
    void tick(double dt, bool crossedGate) {
        const bool live = racing();
        if (live || (slip("menu-forgotten") && session_.menuOpen && !engine_->paused())) race_.advance(dt);
        if (live) engine_->driveRival();
        if (mayDrive()) engine_->drivePlayer();
        else if (engine_->player()) engine_->neutralisePlayer();
        watchCheckpoint(live && crossedGate);
    }

    void restart() {
        if (race_.finished() && !engine_->saveCareer() && !slip("unsaved-restart")) return;

        // The old authority ends before anything moves.
        session_.guard.request();
        session_.placedPawn = {};
        if (!slip("tag-after-move")) ++session_.attempt;
        backToTheRace();

        race_ = Race(race_.gateCount, race_.requiredLaps);
        engine_->announceNewRace();

        const WeakPawn pawn = engine_->player();
        if (pawn) engine_->revise(pawn);
        restarting_ = true;
        engine_->moveToGrid({session_.attempt, pawn});
        restarting_ = false;
        if (slip("tag-after-move")) ++session_.attempt;
        if (!slip("rival-left-behind")) engine_->moveRival();
    }

    void onPlacement(const Ticket& ticket, const Move& move) {
        const bool current = slip("older-tag") ? ticket.attempt <= session_.attempt : ticket.attempt == session_.attempt;
        if (!current || !session_.guard.awaiting()) return;

        bool landed = ticket.pawn && judge(move) == Landing::Verified;
        if (slip("eighth-retry")) {
            landed = landed || ++session_.failedPlacements == 8;
            if (landed) session_.failedPlacements = 0;
        }
        if (slip("eighth-roll")) {
            session_.failedPlacements = judge(move) == Landing::Moving ? session_.failedPlacements + 1 : 0;
            landed = landed || session_.failedPlacements >= 8;
        }
        if (slip("late-nan") && !restarting_) landed = landed || judge(move) == Landing::BadMotion;
        if (session_.guard.result(landed)) session_.placedPawn = slip("binds-possessed") ? engine_->player() : ticket.pawn;
    }

    // recover puts the car back on the road, for a fee that is due only if it lands.
    void recover() {
        if (!racing()) return;
        if (!engine_->canRecordPenalty()) {
            if (slip("free-recovery")) engine_->moveToLanding();
            return;
        }
        race_.recover(engine_->circuitReady(), suspended(), engine_->chassisReady(), [this] {
            if (!slip("missed-revision")) engine_->revise(engine_->player());
            const Move move = engine_->moveToLanding();
            return slip("trusts-engine") ? move.engineAccepted : judge(move) == Landing::Verified;
        });
    }

    void onRivalStuck() {
        if (racing() || slip("rival-unguarded")) engine_->moveRival();
    }

    // One key closes the menu, resumes or pauses.
    void onPauseKey() {
        if (session_.menuOpen) return closeMenu();
        if (suspended()) return resume();
        suspend();
        session_.pausedByPlayer = !slip("pause-needs-engine") || engine_->paused();
    }

    void openMenu() {
        session_.menuOpen = true;
        suspend();
    }

    void closeMenu() { backToTheRace(); }

    void onFocusLost() {
        if (session_.pausedByFocus || session_.menuOpen || race_.finished()) return;
        session_.pausedByFocus = true;
        suspend();
    }

    // Only the player resumes.
    void onFocusGained() {
        if (slip("focus-resumes")) session_.pausedByFocus = false;
    }

private:
    // A crossing is a line from the last sample to this one, so both must be of one unbroken drive.
    void watchCheckpoint(bool crossed) {
        std::optional<Sample>& last = session_.sample;
        if (!onTrack()) {
            if (!slip("kept-sample") || engine_->chassisReady()) last.reset();
            return;
        }
        const WeakPawn pawn = engine_->player();
        const Sample now{pawn, engine_->revision(pawn), session_.epoch};
        if (crossed && last && last->pawn.is(now.pawn) && last->revision == now.revision && last->epoch == now.epoch) {
            race_.passGate(race_.nextGate);
        }
        last = now;
    }

    void suspend() {
        ++session_.epoch;
        engine_->setPaused(true);
    }

    void resume() {
        if (!slip("missed-epoch")) ++session_.epoch;
        engine_->setPaused(false);
        session_.pausedByPlayer = false;
        if (!engine_->paused() || slip("early-unlatch")) session_.pausedByFocus = false;
    }

    // backToTheRace drops every reason to be stopped, whatever the engine says.
    void backToTheRace() {
        session_.menuOpen = session_.pausedByPlayer = session_.pausedByFocus = false;
        ++session_.epoch;
        engine_->setPaused(false);
    }

    Engine* engine_ = nullptr;
    Race race_;
    Session session_;
    bool restarting_ = false;  // only a slip reads it
};

}  // namespace sample
