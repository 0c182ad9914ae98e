package stdlib

import (
	"encoding/binary"
	"math/big"
	"slices"

	"puppet-impact/internal/base/mt19937"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

const (
	randomness = "random numbers"
	// seededDefault is the variable of the class Random in which a VM keeps the generator that srand made.
	seededDefault = "@default"
)

// generator is the state of a Random. That of one without a seed is nil.
type generator struct{ *mt19937.Random }

// Clone implements ruby.Cloner.
func (g generator) Clone() any {
	if g.Random == nil {
		return g
	}
	state := *g.Random
	return generator{&state}
}

func defineRandom() {
	class := native.Class(ruby.ObjectClass, "Random", ruby.ObjectClass)
	create := func(c native.Call) ruby.Value {
		c.Spend(200)
		switch seed := c.Arg(0).(type) {
		case ruby.NilType:
			return ruby.NewObject(class, generator{})
		case *ruby.BigInt:
			return ruby.NewObject(class, generator{mt19937.New(seed.Int)})
		default:
			return ruby.NewObject(class, generator{mt19937.New(big.NewInt(int64(c.AsInt(seed))))})
		}
	}
	seed := func(c native.Call) ruby.Value {
		c.SetIVar(class, seededDefault, create(c))
		return c.Outside("srand", randomness)
	}
	// source returns the generator that the random: option or srand chose, or nil.
	source := func(c native.Call) *mt19937.Random {
		chosen := c.Option("random")
		if chosen == nil {
			if chosen = c.IVar(class, seededDefault); chosen == nil {
				return nil
			}
		}
		return native.Data[generator](c.VM, chosen).Random
	}
	native.Static(class, "new", 0, 1, create)
	native.Static(class, "srand", 0, 1, seed)
	native.Static(class, "rand", 0, 1, func(c native.Call) ruby.Value { return draw(c, source(c)) })
	native.Unknowns(class, "new_seed urandom bytes", randomness)
	native.Unknowns(native.Module(ruby.ObjectClass, "SecureRandom"), "hex base64 urlsafe_base64 uuid alphanumeric random_bytes bytes random_number rand", randomness)
	native.Method(class, "rand", 0, 1, func(c native.Call) ruby.Value { return draw(c, native.Data[generator](c.VM, c.Self).Random) })
	native.Method(class, "bytes", 1, 1, func(c native.Call) ruby.Value { return drawBytes(c, native.Data[generator](c.VM, c.Self).Random) })
	native.ModuleFunction(ruby.KernelModule, "srand", 0, 1, seed)
	native.ModuleFunction(ruby.KernelModule, "rand", 0, 1, func(c native.Call) ruby.Value {
		switch limit := c.Arg(0).(type) {
		case ruby.Int, ruby.Float:
			n := c.AsInt(limit)
			c.Args = nil
			if n != 0 {
				c.Args = []ruby.Value{ruby.Int(max(n, -n))}
			}
		case ruby.NilType:
			c.Args = nil
		}
		return draw(c, source(c))
	})
	native.Method(ruby.ArrayClass, "shuffle", 0, 1, func(c native.Call) ruby.Value { return shuffle(c, source(c)) })
	native.Method(ruby.ArrayClass, "shuffle!", 0, 1, func(c native.Call) ruby.Value {
		return c.Call(c.Self, "replace", shuffle(c, source(c)))
	})
	native.Method(ruby.ArrayClass, "sample", 0, 2, func(c native.Call) ruby.Value { return sample(c, source(c)) })
}

// draw is Random#rand. random is nil if nothing seeded it, and the result is then unknown.
func draw(c native.Call, random *mt19937.Random) ruby.Value {
	if random == nil {
		return c.Outside("rand", randomness)
	}
	if len(c.Args) == 0 {
		return ruby.Float(random.Float())
	}
	var first, count int
	switch limit := c.Args[0].(type) {
	case ruby.Float:
		if limit > 0 {
			return ruby.Float(random.Float()) * limit
		}
	case *ruby.BigInt:
		c.CannotRun("rand beyond 64 bits is not supported")
	case *ruby.Range:
		begin, whole := limit.Begin.(ruby.Int)
		end, alsoWhole := limit.End.(ruby.Int)
		if !whole || !alsoWhole {
			c.CannotRun("rand of a range that is not of integers is not supported")
		}
		first = int(begin)
		count = int(end - begin)
		if !limit.Exclusive {
			count++
		}
	default:
		count = c.AsInt(limit)
	}
	if count <= 0 {
		c.Raise(ruby.ArgumentError, "invalid argument - %s", c.ToS(c.Args[0]).Text())
	}
	return ruby.Int(first + below(random, count))
}

func below(random *mt19937.Random, n int) int {
	return int(random.Below(uint64(n))) //nolint:gosec // n is positive, and the result is smaller
}

func drawBytes(c native.Call, random *mt19937.Random) ruby.Value {
	if random == nil {
		return c.Outside("Random#bytes", randomness)
	}
	n := c.AsInt(c.Args[0])
	c.Spend(n)
	var data []byte
	for len(data) < n {
		data = binary.LittleEndian.AppendUint32(data, random.Uint32())
	}
	return ruby.NewBinary(string(data[:n]))
}

func shuffle(c native.Call, random *mt19937.Random) ruby.Value {
	shuffled := c.AsArray(c.Dup(c.Self))
	items := shuffled.Items
	if random == nil && len(items) > 1 {
		c.Args = items
		return c.Outside("shuffle", randomness)
	}
	for i := len(items) - 1; i > 0; i-- {
		j := below(random, i+1)
		items[i], items[j] = items[j], items[i]
	}
	return shuffled
}

// sampleSeveral draws each item from those that are left, which is how Ruby takes up to ten.
func sampleSeveral(c native.Call, random *mt19937.Random, count int) ruby.Value {
	if count < 0 || count > 10 {
		c.CannotRun("a seeded Array#sample of more than ten items is not supported")
	}
	left := slices.Clone(c.AsArray(c.Self).Items)
	taken := ruby.NewArray()
	for range count {
		i := below(random, len(left))
		taken.Items = append(taken.Items, left[i])
		left = slices.Delete(left, i, i+1)
	}
	return taken
}

func sample(c native.Call, random *mt19937.Random) ruby.Value {
	items := c.AsArray(c.Self).Items
	_, counted := c.Arg(0).(ruby.Int)
	switch {
	case random == nil:
		c.Args = []ruby.Value{c.Self, ruby.Bool(counted)}
		return c.Outside("sample", randomness)
	case counted:
		return sampleSeveral(c, random, min(c.AsInt(c.Args[0]), len(items)))
	case len(items) == 0:
		return ruby.Nil
	}
	return items[below(random, len(items))]
}
