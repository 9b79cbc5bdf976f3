// Modelcheck proves that a LateBrake policy keeps the game's promises under every
// order of events, or shows the shortest order that breaks one.
package main

import "github.com/latebrake-tools/modelcheck/internal/cli/command"

func main() { command.App().Main() }
