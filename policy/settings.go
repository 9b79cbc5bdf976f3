package policy

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// The largest numbers that [Assumptions] can have, short of [Any].
const (
	MaxPawns     = 6
	MaxCallbacks = 6
)

// Any is the number of pawns or callbacks where a policy says "any". It is above every other.
const Any = math.MaxInt32

const anyWord = "any"

// Assumptions bound the world in which a policy is checked.
type Assumptions struct {
	Pawns, Callbacks            int
	LatePlacement, LateRecovery bool
}

// Unbounded reports whether Pawns or Callbacks is [Any].
func (a Assumptions) Unbounded() bool { return a.Pawns == Any || a.Callbacks == Any }

// Promises are the numbers that the properties hold a policy to.
type Promises struct {
	FeeS                            float64
	PositionCM, HeadingDeg, TiltDeg float64
	LinearCMS, AngularDegS          float64
	Braking                         Braking
}

// A Setting is a key with a fixed name and a number or a switch as its value.
type Setting struct {
	Key     string // with its table: "teleport.position_cm"
	Meaning string
	// Min and Max bound a number, inclusively. Whole numbers only, if Whole.
	Min, Max float64
	Whole    bool
	// OrAny: the value can also be "any", whose number is [Any].
	OrAny bool
	// Default, if not nil, is the value where a policy gives none.
	Default *float64

	isSwitch bool
	get      func(*Policy) float64
	store    func(*Policy, Value)
}

// IsSwitch reports whether the setting is true or false, not a number.
func (s Setting) IsSwitch() bool { return s.isSwitch }

// number returns a setting that a policy keeps in the given field.
func number[T float64 | int | int32](key string, least, most float64, field func(*Policy) *T, meaning string) Setting {
	return Setting{
		Key: key, Meaning: meaning, Min: least, Max: most, Whole: T(1)/2 == 0,
		get:   func(p *Policy) float64 { return float64(*field(p)) },
		store: func(p *Policy, v Value) { *field(p) = T(math.Abs(v.Number)) }, // no setting is negative, but -0 can be written
	}
}

// bound returns a setting that limits how many there are of something, or is "any".
func bound(key string, most float64, field func(*Policy) *int, meaning string) Setting {
	s := number(key, 1, most, field, meaning)
	s.OrAny, s.store = true, func(p *Policy, v Value) {
		if *field(p) = int(v.Number); v.Kind == tomldoc.String {
			*field(p) = Any
		}
	}
	return s
}

func toggle(key string, field func(*Policy) *bool, meaning string) Setting {
	return Setting{
		Key: key, Meaning: meaning, isSwitch: true,
		get:   func(p *Policy) float64 { return map[bool]float64{true: 1}[*field(p)] },
		store: func(p *Policy, v Value) { *field(p) = v.Bool },
	}
}

func promise(key string, value, most float64, field func(*Policy) *float64, meaning string) Setting {
	s := number("promises."+key, 0, most, field, meaning)
	s.Default = &value
	return s
}

const (
	maxLength = 1e9  // cm, cm/s or °/s
	maxFee    = 3600 // s
)

var settings = func() []Setting {
	own, promised := slices.Clone(raceSettings), slices.Clone(racePromises)
	for _, n := range brakingNumbers {
		own, promised = append(own, n.own), append(promised, n.promised)
	}
	return append(own, promised...)
}()

var raceSettings = []Setting{
	bound("assume.pawns", MaxPawns, func(p *Policy) *int { return &p.Assume.Pawns }, "pawns alive at once"),
	bound("assume.callbacks", MaxCallbacks, func(p *Policy) *int { return &p.Assume.Callbacks }, "results in flight at once, counting those that never come"),
	toggle("assume.late_placement", func(p *Policy) *bool { return &p.Assume.LatePlacement }, "whether a restart's result may come late, out of order or twice"),
	toggle("assume.late_recovery", func(p *Policy) *bool { return &p.Assume.LateRecovery }, "whether a recovery's result may come late, out of order or twice"),

	number("teleport.position_cm", 0, maxLength, func(p *Policy) *float64 { return &p.verifier.PositionCM }, "the largest 3D miss that the verifier accepts"),
	number("teleport.heading_deg", 0, 360, func(p *Policy) *float64 { return &p.verifier.HeadingDeg }, "the largest yaw error that it accepts"),
	number("teleport.tilt_deg", 0, 360, func(p *Policy) *float64 { return &p.verifier.TiltDeg }, "the largest pitch or roll error that it accepts"),
	number("teleport.linear_cm_s", 0, maxLength, func(p *Policy) *float64 { return &p.verifier.LinearCMS }, "the largest 3D speed left over that it accepts"),
	number("teleport.angular_deg_s", 0, maxLength, func(p *Policy) *float64 { return &p.verifier.AngularDegS }, "the largest 3D spin left over that it accepts"),
	number("recovery.fee_s", 0, maxFee, func(p *Policy) *float64 { return &p.fee }, "the time that a recovery costs"),
}

var racePromises = []Setting{
	// An angle's error wraps at 180°, so a promise must leave room past its bound.
	promise("fee_s", 5, maxFee, func(p *Policy) *float64 { return &p.Promises.FeeS }, "what a landed recovery must cost"),
	promise("position_cm", 5, maxLength, func(p *Policy) *float64 { return &p.Promises.PositionCM }, "the largest miss that counts as landed"),
	promise("heading_deg", 2, 179, func(p *Policy) *float64 { return &p.Promises.HeadingDeg }, "the largest yaw error that counts as landed"),
	promise("tilt_deg", 2, 179, func(p *Policy) *float64 { return &p.Promises.TiltDeg }, "the largest pitch or roll error that counts as landed"),
	promise("linear_cm_s", 1, maxLength, func(p *Policy) *float64 { return &p.Promises.LinearCMS }, "the largest speed left over that counts as landed"),
	promise("angular_deg_s", 1, maxLength, func(p *Policy) *float64 { return &p.Promises.AngularDegS }, "the largest spin left over that counts as landed"),
}

// checksKey lists the verifier's checks that are on.
const checksKey = "teleport.checks"

var teleportChecks = []struct {
	Term
	bit rules.TeleportChecks
}{
	{Term{"engine", "the engine accepted the move"}, rules.CheckEngine},
	{Term{"finite_pose", "the target and the pose read back are finite"}, rules.CheckFinitePose},
	{Term{"position", "the miss is within position_cm"}, rules.CheckPosition},
	{Term{"heading", "yaw is within heading_deg"}, rules.CheckHeading},
	{Term{"tilt", "pitch and roll are within tilt_deg"}, rules.CheckTilt},
	{Term{"physics", "the chassis is healthy after the move"}, rules.CheckPhysics},
	{Term{"finite_motion", "the velocities read back are finite"}, rules.CheckFiniteMotion},
	{Term{"motion", "speed and spin are within linear_cm_s and angular_deg_s"}, rules.CheckMotion},
}

// Value returns what s is in p: "2", "5.5", "true" or "any".
func (s Setting) Value(p *Policy) string {
	if s.IsSwitch() {
		return strconv.FormatBool(s.get(p) != 0)
	}
	if s.OrAny && s.Number(p) == Any {
		return anyWord
	}
	return lang.FormatNumber(s.Number(p))
}

// Number returns what s is in p, counting a switch as 0 or 1.
func (s Setting) Number(p *Policy) float64 { return s.get(p) }

// check returns what is wrong with v as the setting's value, if anything.
func (s Setting) check(v Value) error {
	_, name, _ := strings.Cut(s.Key, ".")
	fail := func(format string, args ...any) error {
		return tomldoc.ErrorAt(v.At, name+" "+format, args...)
	}
	bounds := "from " + lang.FormatNumber(s.Min) + " to " + lang.FormatNumber(s.Max)
	if s.OrAny {
		bounds += `, or "any"`
	}
	switch {
	case s.IsSwitch():
		return lang.WantKind(name, v, tomldoc.Bool)
	case s.OrAny && v.Kind == tomldoc.String && v.Text.String() == anyWord:
		return nil
	case s.OrAny && v.Kind == tomldoc.String && strings.Trim(v.Text.String(), "0123456789") != "":
		return fail("is %q: give a whole number %s", v.Text.String(), bounds)
	case v.Kind != tomldoc.Number:
		return lang.WantKind(name, v, tomldoc.Number)
	case math.IsNaN(v.Number) || math.IsInf(v.Number, 0):
		return fail("is %v, not a finite number: give one %s", v.Number, bounds)
	case v.Number < 0 && s.Min >= 0:
		return fail("is negative (%s): give a number %s", lang.FormatNumber(v.Number), bounds)
	case s.Whole && v.Number != math.Trunc(v.Number):
		return fail("is %s: give a whole number %s", lang.FormatNumber(v.Number), bounds)
	case v.Number < s.Min || v.Number > s.Max:
		return fail("is %s, out of range: give a number %s", lang.FormatNumber(v.Number), bounds)
	}
	return nil
}

// storeSettings gives p the numbers and the checks that its document states.
func (p *Policy) storeSettings() {
	for _, s := range settings {
		if e, stated := p.Find(s.Key); stated {
			s.store(p, e.Value)
		} else { // the compiler has asked for each that has no default
			s.store(p, Value{Number: *s.Default})
		}
	}
	listed, stated := p.Find(checksKey)
	for _, check := range teleportChecks {
		if stated && !slices.ContainsFunc(listed.Value.Items, func(item Value) bool { return item.Text.String() == check.Name }) {
			p.verifier.Skip |= check.bit
		}
	}
}
