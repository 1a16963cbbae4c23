package truths

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/sim/spec"
)

var sourceType = reflect.TypeFor[rand.Source]()

// A describer writes out a value by its contents, never by addresses.
type describer struct {
	sources int   // how many random sources it has left out
	err     error // why the text may not identify a valid law
}

// name returns Type(field=value,...). Long contents give way to their hash.
func (d *describer) name(v reflect.Value) string {
	name := d.typed(v, 0)
	if len(name) > 200 {
		base, _, _ := strings.Cut(name, "(")
		sum := sha256.Sum256([]byte(name))
		return fmt.Sprintf("%s(sha256=%x)", base, sum[:16])
	}
	return name
}

func (d *describer) typed(v reflect.Value, depth int) string {
	if v = reflect.Indirect(v); !v.IsValid() {
		return "nil"
	}
	if v.Kind() != reflect.Struct {
		return v.Type().String() + "(" + d.value(v, depth) + ")"
	}
	var fields []string
	for i := range v.NumField() {
		if f := v.Type().Field(i); f.Type.Implements(sourceType) || reflect.PointerTo(f.Type).Implements(sourceType) {
			d.sources++
		} else {
			fields = append(fields, f.Name+"="+d.value(v.Field(i), depth))
		}
	}
	return v.Type().String() + "(" + strings.Join(fields, ",") + ")"
}

var errCycle = errors.New("its fields refer to themselves, or are nested too deep to name it by")

func (d *describer) value(v reflect.Value, depth int) string {
	if depth++; depth > maxNesting || d.err == errCycle {
		d.err = errCycle
		return "?"
	}
	var items []string
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		if math.IsNaN(v.Float()) {
			d.err = errors.New("a parameter is NaN")
		}
		return spec.FormatNumber(v.Float())
	case reflect.String:
		return strconv.Quote(v.String())
	case reflect.Struct:
		return d.typed(v, depth)
	case reflect.Interface:
		return d.typed(v.Elem(), depth)
	case reflect.Pointer:
		if v.IsNil() {
			return "nil"
		}
		return d.value(v.Elem(), depth)
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			items = append(items, d.value(v.Index(i), depth))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			items = append(items, d.value(key, depth)+"="+d.value(value, depth))
		}
		slices.Sort(items)
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		if v.IsNil() {
			return "nil"
		}
		d.err = fmt.Errorf("a field of type %s cannot be part of a name; implement sim.Truth instead", v.Type())
		return "?"
	case reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case reflect.Complex64, reflect.Complex128:
		return fmt.Sprint(v.Complex())
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return strconv.FormatInt(v.Int(), 10)
	default:
		return strconv.FormatUint(v.Uint(), 10)
	}
	return "[" + strings.Join(items, ",") + "]"
}
