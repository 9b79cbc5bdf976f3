package schema_test

import (
	"maps"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A node is one schema. Those of TOML files are in draft 7, which TOML editors read.
type node map[string]any

// describePolicy derives policy.schema.json. Its keys are those of format 2, since editors complete
// from those. A file that does not state that format must also fit the narrower format 1.
func describePolicy(words policy.Words) node {
	schema, machine := describeFormat1(words), describeMachine()
	older := schema["properties"].(node)
	keys := maps.Clone(older)
	for name, table := range machine["properties"].(node) {
		if older[name] == nil && name != lang.NameKey || name == policy.LatchTable || name == policy.InvariantTable {
			keys[name] = table
		}
	}
	keys["format"] = node{"description": "The version of the language. Features of your own need 2.", "enum": []int{policy.Format, policy.NewestFormat}}
	identifier := older[policy.GateTable].(node)["propertyNames"].(node)
	keys[policy.HandlerTable] = openTable("Handlers: steps, run in order. The game calls one for each event and hook, yours included, and for each CALL_result.",
		identifier, slices.Concat(words.Events, words.Hooks), node{"type": "array", "items": ref("step")})
	promiseName := keys[policy.InvariantTable].(node)["propertyNames"]
	keys[policy.DenialTable] = node{
		"description": "Reasons of your own to stop the player.", "type": "object", "propertyNames": promiseName,
		"additionalProperties": record(node{
			"denies": node{"description": "What is withheld.", "type": "array", "minItems": 1, "uniqueItems": true, "items": node{"anyOf": choices(words.Deniable)}},
			"must":   expression("While this holds before a step, any of those breaks a property of this denial's name."),
			"may":    expression("While this holds before a step, the built-in promises do not owe them. It is must by default."),
			"means":  node{"description": "The promise in words.", "type": "string"},
		}, "denies", "must"),
	}
	keys[policy.ExcusedTable] = openTable("Properties that are still checked and shown, but fail nothing and never count as proved.",
		node{}, nil, node{"type": "string", "pattern": `\S`, "description": "Why the game need not keep this promise."})

	definitions := machine["definitions"].(node)
	step := definitions["step"].(node)
	for _, term := range slices.Concat(words.Steps[policy.Clear+1:], words.NewSteps) {
		step["examples"] = append(step["examples"].([]string), term.Name)
	}
	definitions["format1step"] = describeStep(words.Steps)
	narrower := node{}
	for name := range older {
		narrower[name] = node{}
	}
	for _, name := range []string{policy.LatchTable, policy.HandlerTable, policy.InvariantTable} {
		narrower[name] = older[name]
	}
	schema["properties"], schema["definitions"], schema["allOf"] = keys, definitions, []node{{
		"if":   node{"required": []string{"format"}, "properties": node{"format": node{"const": policy.NewestFormat}}},
		"else": node{"properties": narrower, "additionalProperties": false},
	}}
	return schema
}

func describeFormat1(words policy.Words) node {
	var builtins []policy.Term
	for _, b := range policy.Builtins() {
		if !b.Fault {
			builtins = append(builtins, policy.Term{Name: b.Name, Meaning: "a built-in policy"})
		}
	}
	identifier := node{"type": "string", "pattern": "^[A-Za-z_][A-Za-z0-9_]{0,63}$"}
	keys := settingTables(words)
	keys["format"] = node{"const": policy.Format}
	keys["description"] = node{"description": "A line for people. It is not inherited.", "type": "string"}
	keys["extends"] = node{
		"description": "The policy that this one changes: a built-in name, or a path relative to this file.",
		"anyOf":       append(choices(builtins), node{"type": "string", "minLength": 1}),
	}
	keys[policy.LatchTable] = node{
		"description": `The policy's own flags. They start false; "set" and "clear" write them.`,
		"type":        "array", "items": identifier, "uniqueItems": true, "maxItems": policy.MaxLatches,
	}
	keys[policy.GateTable] = openTable("Named expressions. The game reads some, and any other is a helper.",
		identifier, words.Outputs, node{"type": "string", "description": describeExpressions(words)})
	keys[policy.HandlerTable] = openTable("Handlers: steps, run in order. The game calls one for each event.",
		identifier, words.Events, node{"type": "array", "items": ref("format1step")})
	// Editors differ on classes of Unicode, so this only rules out ASCII's signs.
	keys[policy.InvariantTable] = openTable("Promises of your own: expressions that must hold after every step.",
		node{"pattern": "^[^ -,./:-@\\[-^`{-~]+$", "maxLength": 64}, nil,
		node{"type": "string", "description": "An expression as in a gate. It can also read ground truth, effects and before(EXPR)."})
	keys[policy.WaiverTable] = openTable("Mutants that may survive.",
		node{}, nil, node{"type": "string", "pattern": `\S`, "description": "Why the game does not promise what this mutant changes."})

	return node{
		"$schema":              "http://json-schema.org/draft-07/schema#",
		"title":                "modelcheck policy",
		"description":          "A LateBrake policy, in TOML. Only modelcheck itself checks expressions and the names in them.",
		"type":                 "object",
		"properties":           keys,
		"additionalProperties": false,
		"if":                   node{"required": []string{"extends"}},
		"else":                 node{"required": []string{"assume", policy.GateTable, policy.HandlerTable}},
	}
}

var tableMeanings = map[string]string{
	"assume":   "The world in which the proof holds.",
	"teleport": "The verifier, which decides whether a teleport landed. Limits are inclusive.",
	"recovery": "What a recovery costs.",
	"heat":     "Brake heat, which weakens only the service brake.",
	"speed":    "The speed caps.",
	"estimate": "The braking distance on the HUD.",
	"promises": "Overrides of the numbers that the properties promise. The gate treats any change as a weakening.",
}

// settingTables returns the tables whose keys are fixed.
func settingTables(words policy.Words) node {
	tables := node{}
	add := func(key string, value node) {
		table, name, _ := strings.Cut(key, ".")
		if tables[table] == nil {
			tables[table] = node{"description": tableMeanings[table], "type": "object", "properties": node{}, "additionalProperties": false}
		}
		tables[table].(node)["properties"].(node)[name] = value
	}
	for _, s := range words.Settings {
		value := node{"description": s.Meaning, "type": "boolean"}
		if !s.IsSwitch() {
			value["type"], value["minimum"], value["maximum"] = "number", s.Min, s.Max
		}
		if s.Whole {
			value["type"] = "integer"
		}
		if s.OrAny {
			delete(value, "description")
			value = node{"description": s.Meaning, "anyOf": []node{value, {"const": "any"}}}
		}
		if s.Default != nil {
			value["default"] = *s.Default
		}
		add(s.Key, value)
	}
	add("teleport.checks", node{
		"description": "the verifier's checks that are on; all of them if it is left out",
		"type":        "array", "uniqueItems": true, "items": node{"anyOf": choices(words.Checks)},
	})
	return tables
}

// openTable describes a table that takes any well-formed name, and offers the known ones.
func openTable(meaning string, name node, known []policy.Term, value node) node {
	offered := node{}
	for _, term := range known {
		offered[term.Name] = node{"description": term.Meaning, "type": value["type"]}
		if items, ok := value["items"]; ok {
			offered[term.Name].(node)["items"] = items
		}
	}
	return node{"description": meaning, "type": "object", "propertyNames": name, "properties": offered, "additionalProperties": value}
}

func choices(terms []policy.Term) []node {
	var list []node
	for _, term := range terms {
		list = append(list, node{"const": term.Name, "description": term.Meaning})
	}
	return list
}

func describeExpressions(words policy.Words) string {
	var calls []string
	for _, f := range words.Functions {
		calls = append(calls, f.Name)
	}
	return "An expression over facts, latches and gates, with !, &&, ||, ==, != and ?:. Functions: " +
		strings.Join(calls, "; ") + ". `modelcheck list facts` names the facts."
}

// describeStep offers each step, and accepts it with any argument and condition.
func describeStep(steps []policy.Term) node {
	const expression = `\b\s*\S[\s\S]*`
	var conditional, forms []string
	for _, step := range steps {
		switch name, argument, _ := strings.Cut(step.Name, " "); argument {
		case "":
			conditional = append(conditional, name)
		case "EXPR":
			forms = append(forms, name+expression)
		default:
			conditional = append(conditional, name+`\s+\w+`)
		}
	}
	forms = append(forms, "("+strings.Join(conditional, "|")+`)(\s+if`+expression+")?")
	return node{
		"description": "STEP, STEP if EXPR, or require EXPR.",
		"anyOf":       append(choices(steps), node{"type": "string", "pattern": `^\s*(` + strings.Join(forms, "|") + `)\s*$`}),
	}
}
