// Package apilock_test checks that a program written against the released Go API
// still compiles.
//
// It walks the released API and today's side by side, from each public name to every
// type that the name leads to, internal ones included. A type of this module is known
// by where the walk meets it and not by its package or name, so it may move behind an
// alias. apidiff would report that as a break.
package apilock_test

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
)

const module = "github.com/latebrake-tools/modelcheck"

// A comparison collects the incompatible changes between two versions of an API.
type comparison struct {
	// successors maps each released type that the walk has met to today's.
	successors map[string]string
	breaks     []string
}

func (c *comparison) reportf(format string, args ...any) {
	c.breaks = append(c.breaks, fmt.Sprintf(format, args...))
}

func (c *comparison) packages(was, is *types.Package) {
	for _, name := range was.Scope().Names() {
		if token.IsExported(name) {
			c.objects(was.Path()+"."+name, was.Scope().Lookup(name), is.Scope().Lookup(name))
		}
	}
}

// objects compares two declarations, fields or methods. is may be nil.
func (c *comparison) objects(name string, was, is types.Object) {
	if is == nil {
		c.reportf("%s: removed", name)
		return
	}
	if fmt.Sprintf("%T", was) != fmt.Sprintf("%T", is) || !c.sameType(was.Type(), is.Type()) {
		c.reportf("%s: changed from %v to %v", name, was, is)
		return
	}
	isModelVersion := strings.HasPrefix(name, module+"/model/") && was.Name() == "Version" // it exists to be raised
	if old, ok := was.(*types.Const); ok && !isModelVersion && !constant.Compare(old.Val(), token.EQL, is.(*types.Const).Val()) {
		c.reportf("%s: value changed", name)
	}
}

// sameType reports whether is can stand for was. It compares the members of each of the
// module's types when it first meets the type, and reports their changes by itself.
func (c *comparison) sameType(was, is types.Type) bool {
	is = types.Unalias(is)
	switch was := types.Unalias(was).(type) {
	case *types.Named:
		is, ok := is.(*types.Named)
		return ok && c.sameNamed(was, is)
	case *types.TypeParam:
		is, ok := is.(*types.TypeParam)
		return ok && was.Index() == is.Index()
	case *types.Pointer:
		is, ok := is.(*types.Pointer)
		return ok && c.sameType(was.Elem(), is.Elem())
	case *types.Slice:
		is, ok := is.(*types.Slice)
		return ok && c.sameType(was.Elem(), is.Elem())
	case *types.Array:
		is, ok := is.(*types.Array)
		return ok && was.Len() == is.Len() && c.sameType(was.Elem(), is.Elem())
	case *types.Chan:
		is, ok := is.(*types.Chan)
		return ok && was.Dir() == is.Dir() && c.sameType(was.Elem(), is.Elem())
	case *types.Map:
		is, ok := is.(*types.Map)
		return ok && c.sameType(was.Key(), is.Key()) && c.sameType(was.Elem(), is.Elem())
	case *types.Signature:
		is, ok := is.(*types.Signature)
		return ok && was.Variadic() == is.Variadic() && sameConstraints(was.TypeParams(), is.TypeParams()) &&
			c.sameType(was.Params(), is.Params()) && c.sameType(was.Results(), is.Results())
	case *types.Tuple:
		is := is.(*types.Tuple)
		same := was.Len() == is.Len()
		for i := 0; same && i < was.Len(); i++ {
			same = c.sameType(was.At(i).Type(), is.At(i).Type())
		}
		return same
	default:
		return types.Identical(was, is) || was.String() == is.String()
	}
}

func sameConstraints(was, is *types.TypeParamList) bool {
	same := was.Len() == is.Len()
	for i := 0; same && i < was.Len(); i++ {
		same = was.At(i).Constraint().String() == is.At(i).Constraint().String()
	}
	return same
}

func (c *comparison) sameNamed(was, is *types.Named) bool {
	if was.TypeParams().Len() > 0 {
		same := was.TypeArgs().Len() == is.TypeArgs().Len() && sameConstraints(was.TypeParams(), is.TypeParams())
		for i := 0; same && i < was.TypeArgs().Len(); i++ {
			same = c.sameType(was.TypeArgs().At(i), is.TypeArgs().At(i))
		}
		if !same {
			return false
		}
		was, is = was.Origin(), is.Origin()
	}
	name, _, _ := strings.Cut(was.String(), "[")
	today := is.String()
	if is.TypeArgs().Len() == 0 {
		today, _, _ = strings.Cut(today, "[")
	}
	if !strings.HasPrefix(name, module) {
		return name == today
	}
	if _, met := c.successors[name]; !met {
		c.successors[name] = today
		c.members(name, was, is)
	}
	return c.successors[name] == today
}

// members compares what a program can do with the values of two types.
func (c *comparison) members(name string, was, is *types.Named) {
	if types.Comparable(was) && !types.Comparable(is) {
		c.reportf("%s: no longer comparable", name)
	}
	switch old := was.Underlying().(type) {
	case *types.Struct:
		c.fields(name, old, is, true)
	case *types.Interface:
		today, ok := is.Underlying().(*types.Interface)
		if !ok || today.NumMethods() > old.NumMethods() && canBeImplemented(old) {
			c.reportf("%s: an implementation no longer fits", name)
		}
	default:
		if !c.sameType(old, is.Underlying()) {
			c.reportf("%s: changed from %v to %v", name, old, is.Underlying())
		}
	}
	onValue := types.NewMethodSet(was)
	all := types.NewMethodSet(types.NewPointer(was))
	if types.IsInterface(was) {
		all = onValue
	}
	for method := range all.Methods() {
		if old := method.Obj(); old.Exported() {
			needsPointer := onValue.Lookup(nil, old.Name()) == nil
			today, _, _ := types.LookupFieldOrMethod(is, needsPointer, nil, old.Name())
			c.objects(name+"."+old.Name(), old, today)
		}
	}
}

// fields compares the exported fields of a struct, promoted ones included. A direct
// field must stay direct, since a literal can name it.
func (c *comparison) fields(name string, was *types.Struct, is *types.Named, direct bool) {
	for field := range was.Fields() {
		if field.Exported() {
			today, path, _ := types.LookupFieldOrMethod(is, true, nil, field.Name())
			if direct && len(path) > 1 {
				today = nil
			}
			c.objects(name+"."+field.Name(), field, today)
		} else if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			c.fields(name, inner, is, false)
		}
	}
}

func canBeImplemented(i *types.Interface) bool {
	for method := range i.Methods() {
		if !method.Exported() {
			return false
		}
	}
	return true
}
