package value

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var outside = &Cause{What: "function dns_a"}

// In these tests capital letters are secret and small ones are not, so any string shows what its spans must be.
func TestSpansFollowTheirBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pool := []*String{Str("abc"), SecretStr("XY"), Empty, SecretStr("Z")}
	for range 2000 {
		var b Builder
		for range 1 + random.IntN(3) {
			s := pool[random.IntN(len(pool))]
			start := random.IntN(len(s.Text)/2 + 1)
			b.WriteString(s.Slice(start, len(s.Text)-random.IntN((len(s.Text)-start)/2+1)))
		}
		s := b.Value().(*String)
		var want []Span
		for i, c := range s.Text {
			if last := len(want) - 1; c < 'a' && last >= 0 && want[last].End == i {
				want[last].End++
			} else if c < 'a' {
				want = append(want, Span{i, i + 1})
			}
		}
		if !slices.Equal(s.Secrets(), want) || strings.ContainsAny(s.Masked(), "XYZ") {
			t.Fatalf("%q has the spans %v, want %v", s.Text, s.Secrets(), want)
		}
		if len(s.Text) < 40 {
			pool = append(pool, s)
		}
	}
}

func randomKey(random *rand.Rand) Value {
	n := random.IntN(20)
	pair := []Entry{{Str("a"), Int(n)}, {Str("b"), Undef}}
	random.Shuffle(2, func(i, j int) { pair[i], pair[j] = pair[j], pair[i] })
	return []Value{Int(n), Float(n), Str(strconv.Itoa(n)), SecretStr(strconv.Itoa(n)), NewArray(Int(n)), NewHash(pair...), Undef}[random.IntN(7)]
}

func TestHashAgreesWithAList(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		var b HashBuilder
		var list []Entry
		find := func(key Value) int { return slices.IndexFunc(list, func(e Entry) bool { return Eql(e.Key, key) }) }
		for step := range random.IntN(200) {
			key := randomKey(random)
			b.Set(key, Int(step))
			if i := find(key); i >= 0 {
				list[i].Value = Int(step)
			} else {
				list = append(list, Entry{key, Int(step)})
			}
		}
		built := b.Hash()
		unindexed := NewHash(list...)
		if !Identical(built, unindexed) || DigestOf("", built) != DigestOf("", unindexed) {
			t.Fatalf("built %s, want %s", Inspect(built), Inspect(unindexed))
		}
		for range 100 {
			key := randomKey(random)
			var want Value
			if i := find(key); i >= 0 {
				want = list[i].Value
			}
			if built.Get(key) != want || unindexed.Get(key) != want {
				t.Fatalf("wrong value for the key %s in %s", Inspect(key), Inspect(built))
			}
		}
	}
}

func TestThreeEqualities(t *testing.T) {
	a := Entry{Str("a"), Int(1)}
	b := Entry{Str("b"), Int(2)}
	for _, c := range []struct {
		left, right Value
		want        [3]bool
	}{
		{Str("a"), Str("A"), [3]bool{true, false, false}},
		{Str("é"), Str("É"), [3]bool{}},
		{Int(1), Float(1), [3]bool{true, false, false}},
		{Int(1<<53 + 1), Float(1 << 53), [3]bool{}},
		{NewHash(a, b), NewHash(b, a), [3]bool{true, true, false}},
		{Str("a"), SecretStr("a"), [3]bool{true, true, true}},
		{NewSensitive(Str("a")), NewSensitive(Str("A")), [3]bool{}},
		{NewUnknown(outside, "f", Int(1)), NewUnknown(outside, "f", Int(1)), [3]bool{true, true, true}},
		{NewUnknown(outside, "f", Int(1)), NewUnknown(outside, "f", Int(2)), [3]bool{}},
	} {
		if got := [3]bool{Equal(c.left, c.right), Eql(c.left, c.right), Identical(c.left, c.right)}; got != c.want {
			t.Errorf("%s and %s: Equal, Eql, Identical = %v, want %v", Inspect(c.left), Inspect(c.right), got, c.want)
		}
	}
}

func TestInspectHidesSecretsAndNamesUnknowns(t *testing.T) {
	v := NewArray(SecretStr("canary"), SecretStr("can'ary\n"), NewSensitive(Int(7)), NewUnknown(outside, "f"),
		&Deferred{Name: "f", Arguments: NewArray(SecretStr("canary"))})
	want := "['(sensitive)', (sensitive), Sensitive [value redacted], (unknown: function dns_a), Deferred({'name' => 'f', 'arguments' => ['(sensitive)']})]"
	if got := Inspect(v); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMarkResultSparesWhatWasOnlyPassedOn(t *testing.T) {
	result := MarkResult(Strings([]string{"plain", "made"}), Str("plain"), SecretStr("canary"))
	if got := Display(result); got != "[plain, (sensitive)]" {
		t.Error(got)
	}
}

func TestSecretName(t *testing.T) {
	for name, want := range map[string]bool{
		"db::root_password": true, "apiKey": true, "dbpassword2": true, "private_key": true,
		"password_file": false, "proxy_pass": false, "ssh_key": false, "bypass": false, "": false,
	} {
		if SecretName(name) != want {
			t.Errorf("SecretName(%q) = %v", name, !want)
		}
	}
}
