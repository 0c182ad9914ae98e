package value

import (
	"slices"
	"testing"
)

func hashOf(keysAndValues ...string) *Hash {
	var entries []Entry
	for pair := range slices.Chunk(keysAndValues, 2) {
		entries = append(entries, Entry{Str(pair[0]), Str(pair[1])})
	}
	return NewHash(entries...)
}

func TestShow(t *testing.T) {
	for _, c := range []struct {
		name string
		v    Value
		want string
	}{
		{"db_password", Str("canary"), "'(sensitive)'"},
		{"db_password", Int(57120938), "'(sensitive)'"},
		{"password_rounds", Int(5000), "5000"},
		{"private_key", Str("/etc/ssl/app.key"), "'/etc/ssl/app.key'"},
		{"private_key", Str("/etc/Xy7+q"), "'(sensitive)'"},
		{"use_token", Str("no"), "'no'"},
		{"tls_protocols", NewArray(Str("TLSv1.3")), "['TLSv1.3']"},
		{"", Str("echo 'a://me:canary@host'"), `'echo \'a://me:(sensitive)@host\''`},
		{"db", hashOf("user", "me", "password", "canary"), "{'user' => 'me', 'password' => '(sensitive)'}"},
		{"", NewArray(hashOf("name", "DB_PASSWORD", "value", "canary"), hashOf("name", "POOL", "value", "large")),
			"[{'name' => 'DB_PASSWORD', 'value' => '(sensitive)'}, {'name' => 'POOL', 'value' => 'large'}]"},
	} {
		if got := Show(c.name, c.v); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestOnlyANameMakesASecretByName(t *testing.T) {
	named := MarkNamed(Str("canary"))
	for _, c := range []struct {
		v    Value
		want bool
	}{{named, true}, {MarkNamed(named), true}, {MarkSecret(named), false}, {MarkNamed(SecretStr("canary")), false}} {
		if s := c.v.(*String); s.IsSecretByName() != c.want || !s.IsWhollySecret() {
			t.Errorf("the marks are %+v, want byName %v", s.marks, c.want)
		}
	}
}

func TestSecretNumbers(t *testing.T) {
	v := NewHash(Entry{Str("port"), Int(5432)}, Entry{Str("password"), Int(57120938)}, Entry{Str("pin"), NewSensitive(Int(4711))})
	if got := SecretNumbers("db", v); !slices.Equal(got, []string{"57120938", "4711"}) {
		t.Errorf("got %q", got)
	}
}
