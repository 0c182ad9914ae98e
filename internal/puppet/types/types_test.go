package types

import (
	"fmt"
	"strings"
	"testing"

	"puppet-impact/internal/base/value"
)

// What Puppet itself decides is tested in testdata/differential. These tests cover what it does not have.

var unknown = value.NewUnknown(&value.Cause{What: "function dns_a"}, "dns_a")

func parse(t testing.TB, text string) value.Type {
	t.Helper()
	parsed, err := Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func hashOf(key string, v value.Value) *value.Hash {
	return value.NewHash(value.Entry{Key: value.Str(key), Value: v})
}

func TestUnknownPassesEveryCheck(t *testing.T) {
	for name, builtin := range builtins {
		if !builtin.Accepts(unknown) || !newArray(builtin, nil).Accepts(value.NewArray(unknown)) {
			t.Errorf("%s refuses an unknown", name)
		}
	}
}

func TestUnknownIsCheckedByItsKinds(t *testing.T) {
	text := unknown.OfKind(value.KindString)
	var longer value.Builder
	longer.WriteText("a")
	longer.Write(text)
	for _, test := range []struct {
		declared string
		v        value.Value
		want     Answer
	}{
		{"Any", unknown, Yes},
		{"String", unknown, Maybe},
		{"String", text, Yes},
		{"Optional[Variant[String, Sensitive[String]]]", text, Yes},
		{"Data", text, Yes},
		{"String[1]", text, Maybe},
		{"String[1]", longer.Value(), Yes},
		{"Pattern[/a/]", text, Maybe},
		{"Sensitive[String]", text, No},
		{"Sensitive[String]", value.NewSensitive(text), Yes},
		{"Integer", text, No},
		{"Array[Integer]", value.NewArray(text), No},
		{"Array[Integer]", value.NewArray(unknown), Maybe},
		{"Variant[Boolean, Integer]", unknown.OfKind(value.KindBool, value.KindInt), Yes},
		{"Integer", unknown.OfKind(value.KindUndef, value.KindInt), Maybe},
	} {
		declared := parse(t, test.declared)
		if got := Check(declared, test.v); got != test.want || declared.Accepts(test.v) != (got != No) {
			t.Errorf("%s and %s: got %d, want %d", test.declared, value.Inspect(test.v), got, test.want)
		}
	}
}

func TestEveryConstructorParses(t *testing.T) {
	for name, c := range constructors {
		if len(c.signatures()) == 0 {
			t.Errorf("%s.new has no signature", name)
		}
	}
}

func TestCheckingDoesNotAllocate(t *testing.T) {
	alias := NewAlias("Host")
	if err := alias.Define(parse(t, `Variant[Pattern[/\A[a-z.]+\z/], Integer[0]]`)); err != nil {
		t.Fatal(err)
	}
	checked := newVariant(parse(t, "Struct[{a => Tuple[Enum[x], Data]}]"), newHash(anyString, newArray(alias, nil), nil))
	v := hashOf("a", value.NewArray(value.Str("example.com"), value.Int(1)))
	allocations := testing.AllocsPerRun(10, func() {
		if !checked.Accepts(v) {
			t.Fatal("refused")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestMismatch(t *testing.T) {
	secret := value.SecretStr("canary")
	for _, c := range []struct {
		text string
		v    value.Value
		want string
	}{
		{"Integer", secret, "expects an Integer value, got String"},
		{"Integer[1, 5]", value.Int(7), "expects an Integer[1, 5] value, got Integer[7, 7]"},
		{"Optional[String]", value.Int(1), "expects a value of type Undef or String, got Integer"},
		{"Enum[a, b]", value.Str("c"), "expects a match for Enum['a', 'b'], got 'c'"},
		{"Pattern[/^x/]", secret, "expects a match for Pattern[/^x/], got '(sensitive)'"},
		{"Optional[Array[Integer]]", value.NewArray(value.Int(1), secret), "index 1 expects an Integer value, got String"},
		{"Array[String, 1]", value.EmptyArray, "expects size to be at least 1, got 0"},
		{"Hash[String, Struct[{a => String}]]", hashOf("k", value.EmptyHash), "entry 'k' expects a value for key 'a'"},
		{"Struct[{a => String}]", hashOf("b", secret), "unrecognized key 'b'"},
		{"Sensitive[Integer]", value.NewSensitive(value.Strings([]string{"canary", "b"})), "expects a Sensitive[Integer] value, got Sensitive[Array[String]]"},
	} {
		if got := Mismatch(parse(t, c.text), c.v); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestNewKeepsSecrets(t *testing.T) {
	for name, builtin := range builtins {
		for _, text := range []string{"canary(", "canary0+", "http://canary/"} {
			for _, arg := range []value.Value{value.SecretStr(text), value.NewArray(value.SecretStr(text), value.SecretStr("x"))} {
				result, err := New(builtin, []value.Value{arg})
				shown := fmt.Sprint(err)
				if err == nil {
					shown = value.Inspect(result) + Of(result, Reduced).String()
				}
				if strings.Contains(shown, "canary") {
					t.Errorf("%s.new shows the secret: %s", name, shown)
				}
			}
		}
	}
}

func TestNewWithUnknowns(t *testing.T) {
	pair := value.NewArray(value.Str("k"), unknown)
	for _, c := range []struct {
		text string
		args []value.Value
		want value.Kind
	}{
		{"Integer", []value.Value{unknown}, value.KindUnknown},
		{"Timestamp", nil, value.KindUnknown},
		{"String", []value.Value{pair}, value.KindUnknown},
		{"Hash", []value.Value{pair}, value.KindHash},
		{"Hash", []value.Value{value.NewArray(unknown, unknown)}, value.KindUnknown},
		{"Sensitive", []value.Value{unknown}, value.KindSensitive},
		{"Deferred", []value.Value{value.Str("f"), pair}, value.KindDeferred},
	} {
		if got, err := New(parse(t, c.text), c.args); err != nil || got.Kind() != c.want {
			t.Errorf("%s.new gave %v, %v", c.text, got, err)
		}
	}
}

func TestAliasesThatReferToEachOtherEnd(t *testing.T) {
	a := NewAlias("A")
	b := NewAlias("B")
	if b.Define(newVariant(a, anyString)) != nil || a.Define(newVariant(b, anyInteger, newArray(&initType{target: a}, nil))) != nil {
		t.Fatal("refused")
	}
	if !b.Accepts(value.Int(1)) || !a.Accepts(value.NewArray(value.Empty)) || a.Accepts(value.True) || !a.Equal(b) {
		t.Errorf("wrong answers for %s", a)
	}
}

func TestDoublingTypesAreRefused(t *testing.T) {
	var doubled value.Value = anyString
	var aliased value.Type = anyString
	var tupleErr, aliasErr error
	for i := 0; i < 40 && tupleErr == nil; i++ {
		doubled, tupleErr = Parameterize(&tupleType{}, []value.Value{doubled, doubled})
	}
	for i := 0; i < 40 && aliasErr == nil; i++ {
		alias := NewAlias(fmt.Sprint("A", i))
		aliasErr = alias.Define(&variantType{options: []value.Type{aliased, &initType{target: aliased}}})
		aliased = alias
	}
	if tupleErr == nil || aliasErr == nil {
		t.Errorf("errors: %v, %v", tupleErr, aliasErr)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"Struct[{Optional[a] => Array[Enum[b], 1]}]", "Callable[[1, 2], Float[1]]", "Timespan['1', default]", "Regexp[[]]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if first, err := Parse(text, nil); err == nil && !first.Equal(parse(t, text)) {
			t.Errorf("%s differs from itself", first)
		}
	})
}

func TestUndecidedHangsOnTheTypeAndValueAtHand(t *testing.T) {
	const unrunnable = `Pattern[/\X/]`
	text := value.Str("a")
	for _, test := range []struct {
		typ  string
		v    value.Value
		want Answer
	}{
		{unrunnable, text, Undecided},
		{"String", text, Yes},
		{"Pattern[/a/]", text, Yes},
		{`Pattern[/\X/, /a/]`, text, Yes},
		{"Variant[" + unrunnable + ", Enum[a]]", text, Yes},
		{"Variant[" + unrunnable + ", Enum[b]]", text, Undecided},
		{"Sensitive[Optional[Integer]]", value.NewSensitive(text), No},
		{"Array[Optional[" + unrunnable + "]]", value.NewArray(value.Undef, text), Undecided},
		{"Array[" + unrunnable + "]", value.NewArray(text, value.Int(1)), No},
		{"Tuple[" + unrunnable + ", Integer]", value.NewArray(text, value.Int(1)), Undecided},
		{"Hash[" + unrunnable + ", String]", hashOf("a", text), Undecided},
		{"Struct[{a => " + unrunnable + "}]", hashOf("a", text), Undecided},
		{"Struct[{a => " + unrunnable + ", b => String}]", hashOf("a", text), No},
	} {
		if got := Check(parse(t, test.typ), test.v); got != test.want {
			t.Errorf("%s on %s: got %d, want %d", test.typ, value.Inspect(test.v), got, test.want)
		}
	}
}
