"""The guard of examples/machines/guard.toml, and its side of the lockstep protocol.

    modelcheck lockstep examples/machines/guard.toml -- python3 examples/python/guard.py
    modelcheck lockstep examples/machines/guard.toml -- python3 examples/python/guard.py --slip untagged
"""

import argparse
import copy
import json
import sys


class Guard:
    """The code under test. It knows nothing of modelcheck."""

    def __init__(self, checks_tags=True):
        self.checks_tags = checks_tags
        self.state = "initial"
        self.attempt = 0

    def can_race(self):
        return self.state in ("initial", "verified")

    def restart(self, place):
        """place(tag) asks for the move, whose result comes to placed, now or later."""
        self.state = "awaiting"
        self.attempt += 1
        place(self.attempt)

    def placed(self, tag, landed):
        if self.state == "awaiting" and (tag == self.attempt or not self.checks_tags):
            self.state = "verified" if landed else "rejected"


class Copy:
    """One guard, and the tag of each late call on the way to it."""

    def __init__(self, guard):
        self.guard = guard
        self.tags = []

    def step(self, request):
        calls, effects, answers = [], {}, iter(request["answers"])

        def place(tag):
            calls.append({"name": "place"})
            answer = next(answers, {"late": True})  # a call too many is listed, and never answered
            if answer.get("late"):
                self.tags.append(tag)
            else:
                self.guard.placed(tag, answer["outcome"] == "landed")

        event = request["event"]
        if event == "restart":
            self.guard.restart(place)
        elif event == "place_result":
            self.guard.placed(self.tags[request["result_of"]], request["args"]["outcome"] == "landed")
        elif event == "frame":
            effects["drove"] = self.guard.can_race()
        else:
            sys.exit(f"the event {event!r} has no handler")
        return {"calls": calls, "effects": effects, **self.show()}

    def show(self):
        # The count of attempts grows for ever, but only this matters: which late calls have the current tag.
        current = [age for age, tag in enumerate(reversed(self.tags)) if tag == self.guard.attempt]
        return {
            "gates": {"can_race": self.guard.can_race()},
            "state": {"guard": self.guard.state},
            "key": f"{self.guard.state} {current}",
        }


def main():
    parser = argparse.ArgumentParser(description="Answers modelcheck lockstep for guard.toml.")
    parser.add_argument("--slip", choices=["untagged"], help="take any result as the answer to the latest restart")
    slip = parser.parse_args().slip

    copies = {}
    for line in sys.stdin:
        request = json.loads(line)
        op, number = request["op"], request["id"]
        if op == "new":
            copies[number] = Copy(Guard(checks_tags=slip is None))
            answer = copies[number].show()
        elif op == "step":
            copies[number] = copy.deepcopy(copies[request["from"]])
            answer = copies[number].step(request)
        elif op == "drop":
            del copies[number]
            answer = {}
        else:
            sys.exit(f"the op {op!r} is unknown")
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
