// Modelcheck proves that a state machine, or a policy of the game LateBrake, keeps its
// promises under every order of events, or shows the shortest order that breaks one.
package main

import "github.com/latebrake-tools/modelcheck/internal/cli/command"

func main() { command.App().Main() }
