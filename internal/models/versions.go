package models

import (
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
)

// Versions gives the version of each model, which proof records carry.
var Versions = map[string]int{race.Name: race.Version, braking.Name: braking.Version}
