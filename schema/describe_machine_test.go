package schema_test

import "github.com/latebrake-tools/modelcheck/internal/lang"

// describeMachine derives machine.schema.json.
func describeMachine() node {
	const word = `[A-Za-z_][A-Za-z0-9_]*`
	identifier := node{"type": "string", "pattern": "^" + word + "$"}
	// Editors differ on classes of Unicode, so this only rules out ASCII's signs.
	promiseName := node{"pattern": "^[^ -,./:-@\\[-^`{-~]+$"}
	names := func(meaning string) node {
		return node{"description": meaning, "type": "array", "items": identifier, "minItems": 1, "uniqueItems": true}
	}
	steps := func(meaning string) node {
		return node{"description": meaning, "type": "array", "items": ref("step")}
	}
	table := func(meaning string, name, value node) node {
		return node{"description": meaning, "type": "object", "propertyNames": name, "additionalProperties": value}
	}
	means := node{"description": "What it stands for, in words. Traces and reports show them.", "type": "string"}
	promises := func(meaning, holds string) node {
		return table(meaning, promiseName, either(expression(holds), record(node{"holds": expression(holds), "means": means}, "holds")))
	}
	args := node{
		"description": `Arguments, each as "NAME: TYPE".`,
		"type":        "array", "items": node{"type": "string", "pattern": `^\s*` + word + `\s*:\s*\S`, "examples": []string{"w: worker", "n: 0..3"}},
	}
	fair := func(meaning string) node { return node{"description": meaning, "enum": []string{"weak", "strong"}} }
	variable := either(ref("type"), record(node{"type": ref("type"), "start": ref("start"), "means": means}, "type"))

	return node{
		"$schema":     "http://json-schema.org/draft-07/schema#",
		"title":       "modelcheck machine",
		"description": "A state machine, in TOML. Only modelcheck itself checks expressions and the names in them.",
		"type":        "object",
		"properties": node{
			"format":        node{"description": "The version of the language.", "const": lang.MachineFormat},
			lang.NameKey:    node{"description": "The machine's name.", "type": "string", "minLength": 1},
			"description":   node{"description": "A line for people. It is not inherited.", "type": "string"},
			"extends":       node{"description": "The machine that this one changes: a path relative to this file.", "type": "string", "minLength": 1},
			lang.LatchTable: node{"description": "Short for variables of [state] that are bool.", "type": "array", "items": identifier, "uniqueItems": true},

			lang.ConstantTable: table("Whole numbers. --set N=5 overrides one.", identifier,
				either(node{"type": "integer"}, expression("An expression of other constants."))),
			lang.TypeTable: table("Names for types.", identifier, either(ref("type"), record(node{"interchangeable": node{
				"description": "How many values there are. They have no order, so the search may use symmetry.",
				"type":        []string{"integer", "string"}, "minimum": 1, "minLength": 1,
			}, "means": means}, "interchangeable"))),
			lang.StateTable:  table("Variables. Each is written by the design or by the world, never by both.", identifier, variable),
			lang.TruthTable:  table("Variables that the design cannot see.", identifier, variable),
			lang.EffectTable: table("What one step did. They are reset before each step.", identifier, variable),

			lang.EventTable: table("What the world can do, in any order.", identifier, record(node{
				"args": args, "means": means,
				"when":  expression("The event can happen only where this holds."),
				"do":    steps("What truly happens, before the design's handler runs."),
				"fair":  fair("Assume that it happens if it stays possible (weak), or is possible again and again (strong)."),
				"actor": node{"description": "Who acts. Traces draw a lane for each actor.", "type": "string"},
			})),
			lang.CallTable: table("What the design can ask of the world. Every outcome is tried.", identifier, record(node{
				"args": args, "means": means,
				"outcomes":  names("The ways in which the call can end."),
				"do":        steps("What truly happens, at once. It can read outcome."),
				"late":      node{"description": "The result may also come later, out of order, many times or never.", "type": "boolean"},
				"delivered": steps("The world's own steps at each delivery of a result. They can read latest."),
				"fair":      fair("Assume that the latest call's result comes in the end. It needs late = true."),
			}, "outcomes")),
			lang.WatchTable: table("Lists of steps that run at the end of every step. They can read before(EXPR) and did(EVENT).", identifier, steps("Steps, run in order.")),

			lang.GateTable:    table("Named expressions.", identifier, expression("An expression of any type.")),
			lang.HandlerTable: table("The design: a handler for an EVENT, for a CALL_result, or for others to run.", identifier, steps("Steps, run in order.")),

			lang.InvariantTable:  promises("What must always hold.", "True in every state, or after every step."),
			lang.WitnessTable:    promises("What some run must reach.", "True in some state, or after some step."),
			lang.PossibleTable:   promises("What must never get out of reach.", "Some order of events makes this true, from every state."),
			lang.NoDeadlockTable: promises("Some event must always be possible.", `True where stopping is fine; "false" for nowhere.`),
			lang.LeadsToTable: table("What must follow in the end, in every fair run.", promiseName, record(node{
				"from": expression("Whenever this holds..."), "to": expression("...this holds then or later."), "means": means,
				"for": node{"description": `One promise for each value: "w in worker".`, "type": "string", "pattern": `\sin\s`},
			}, "from", "to")),
			lang.WaiverTable: table("Mutants that may survive.", node{},
				node{"type": "string", "pattern": `\S`, "description": "Why nothing promises what this mutant changes."}),
		},
		"additionalProperties": false,
		"if":                   node{"required": []string{"extends"}},
		"else":                 node{"required": []string{"format", lang.NameKey}},
		"definitions": node{
			"type": either(node{
				"description": `"bool", a range "0..N-1", a type's name, an optional "worker?" or an array "[worker]bool".`,
				"type":        "string", "pattern": `\S`, "examples": []string{"bool", "0..3", "0..3?", "[0..3]bool"},
			}, names("An enumeration. It starts as its first value.")),
			"start": node{
				"description": `The first value: an expression, "any" for each value in turn, or a list of an array's elements.`,
				"type":        []string{"string", "integer", "boolean", "array"}, "items": ref("start"), "examples": []string{"any"},
			},
			"step": node{
				"description": `A step. Most can end in "for x in TYPE" and then "if EXPR".`,
				"type":        "string", "pattern": `\S`,
				"examples": []string{
					"NAME = EXPR", "NAME += EXPR", "NAME -= EXPR", "set NAME", "clear NAME", "require EXPR",
					"run HANDLER", "switch_to HANDLER", "call NAME", "new_tag NAME", "inherited",
				},
			},
		},
	}
}

func ref(name string) node { return node{"$ref": "#/definitions/" + name} }

func either(forms ...node) node { return node{"anyOf": forms} }

func expression(meaning string) node {
	return node{"description": meaning, "type": "string", "pattern": `\S`}
}

// record describes a table whose keys are fixed.
func record(keys node, required ...string) node {
	table := node{"type": "object", "properties": keys, "additionalProperties": false}
	if required != nil {
		table["required"] = required
	}
	return table
}
