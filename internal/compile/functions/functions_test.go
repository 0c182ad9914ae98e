package functions

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
)

// What Puppet itself decides is tested in testdata/differential. These tests cover secrets and unknowns.

var unknown = value.NewUnknown(&value.Cause{What: "dns"}, "dns")

type block func(args ...value.Value) (value.Value, error)

func (block) Arity() (int, int)                               { return 0, -1 }
func (b block) Call(args ...value.Value) (value.Value, error) { return b(args...) }

var last = block(func(args ...value.Value) (value.Value, error) {
	if len(args) == 0 {
		return value.Undef, nil
	}
	return args[len(args)-1], nil
})

func list(items ...value.Value) []value.Value { return items }

func TestSecretsAndUnknownsKeepTheirPlace(t *testing.T) {
	s := value.Str
	secret := value.SecretStr("canary")
	line := value.StrWithSecrets(" pw=canary\n", []value.Span{{Start: 4, End: 10}})
	for _, c := range []struct {
		name string
		args []value.Value
		want string
	}{
		{"join", list(value.NewArray(s("a"), secret, unknown), s(":")), "a:(sensitive):(unknown: dns)"},
		{"sprintf", list(s("%s=%8s %03d"), s("a"), secret, unknown), "a=  (sensitive) (unknown: dns)"},
		{"strip", list(line), "pw=(sensitive)"},
		{"split", list(line, s("=")), "[ pw, (sensitive)\n]"},
		{"regsubst", list(line, s(` (\w+)=(\w+)\n`), s(`\2 is \1`)), "(sensitive) is pw"},
		{"upcase", list(value.NewArray(s("a"), secret, unknown)), "[A, (sensitive), (unknown: dns)]"},
		{"sha256", list(secret), "(sensitive)"},
		{"length", list(value.NewArray(unknown)), "1"},
		{"length", list(unknown), "(unknown: dns)"},
		{"flatten", list(value.NewArray(unknown)), "(unknown: dns)"},
		{"dig", list(value.NewArray(s("a"), unknown), value.Int(0)), "a"},
		{"strftime", list(s("%Y")), "(unknown: the current time)"},
	} {
		if got, err := Find(c.name).Call(c.args, nil); err != nil || value.Display(got) != c.want {
			t.Errorf("%s gave %v, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestBlockThatAnUnknownDecidesIsReported(t *testing.T) {
	holder := value.NewArray(unknown, value.Int(1))
	for _, c := range []struct {
		name      string
		arg       value.Value
		undecided bool
	}{{"each", unknown, true}, {"then", unknown, true}, {"any", holder, true}, {"each", holder, false}, {"filter", holder, false}} {
		_, err := Find(c.name).Call(list(c.arg), last)
		if _, undecided := errors.AsType[*Undecided](err); undecided != c.undecided {
			t.Errorf("%s(%s): %v", c.name, value.Display(c.arg), err)
		}
	}
}

// Any arguments give a value or an error, and neither shows a secret.
func TestRandomCalls(t *testing.T) {
	secret := value.SecretStr("canary")
	random := rand.New(rand.NewPCG(1, 1))
	pool := list(value.Undef, value.Default, value.True, value.Int(0), value.Int(2), value.Int(-1), value.Float(1.5), unknown,
		value.Empty, value.Str("%s"), value.Str("a.0"), value.Str("%p"), secret, value.SecretStr("canary("), value.SecretStr("%canary"), value.NewSensitive(secret),
		value.EmptyArray, value.NewArray(secret, value.Str("b")), value.NewArray(unknown, value.NewArray(value.Undef)), value.EmptyHash,
		value.NewHash(value.Entry{Key: value.Str("a"), Value: secret}), value.NewHash(value.Entry{Key: secret, Value: unknown}))
	for _, name := range strings.Fields("String Array Hash Integer Timestamp Timespan SemVer SemVerRange URI Binary Regexp Error Init") {
		builtin, _ := types.Named(name)
		pool = append(pool, builtin)
	}
	for _, name := range Names() {
		for range 1000 {
			args := make([]value.Value, random.IntN(4))
			for i := range args {
				args[i] = pool[random.IntN(len(pool))]
			}
			result, err := Find(name).Call(args, []Block{nil, last}[random.IntN(2)])
			shown := fmt.Sprint(err)
			if err == nil {
				shown = value.Inspect(result)
			}
			if strings.Contains(strings.ToLower(shown), "anary") {
				t.Errorf("%s%s shows the secret: %s", name, value.Inspect(value.NewArray(args...)), shown)
				break
			}
		}
	}
}
