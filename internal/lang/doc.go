// Package lang is the language of policy files, of machine files, and of the expressions
// in queries and scenarios. It knows no game: a [Vocabulary] gives it the facts, steps and events
// that a file finds declared, and a [QueryScope] the fields that a query can read.
//
// Text goes through three stages.
//
// Parse. Package tomldoc reads a file into entries that know where each character
// stood. file.go checks their keys and the kinds of their values, and load.go follows
// the chain of files that extend each other. Package syntax turns an expression into
// a tree, and step.go splits a step into its name, argument and condition.
//
// Check. program.go declares every latch, gate and handler first, so that definitions
// can come in any order. check.go then binds each name in a tree and gives each node
// a type; the result is an [Expr]. A gate is checked when it is first named, and a
// stack of the open gates finds cycles. flow.go follows each event through its
// handlers, to see that every step and fact is used only where it has a meaning.
//
// Compile. cond.go turns a policy's expression into a decision diagram, which is
// canonical: tools compare meanings by comparing those. code.go turns a handler into
// [Code], a list of steps with forward jumps. The interpreter, and each analysis
// of the ways through a handler, just follow the jumps. A query reads numbers, text and lists, which no such diagram can hold, so eval.go
// evaluates its checked tree.
//
// A stage of a policy runs only if those before it found nothing, since a later error
// is often a consequence. Within a stage, a faulty node becomes a constant of no type,
// which fits anywhere, and the work goes on to find the other errors.
//
// A machine file declares its own vocabulary. It shares the parsers, the loader, and the
// checked forms [Expr], [Step] and [Handler]. Its expressions have a [Type], which the
// files named machine_*.go work out, starting from [CheckMachine]. They do not stop between
// stages, so one run reports every mistake. Package packed compiles the [Machine].
package lang
