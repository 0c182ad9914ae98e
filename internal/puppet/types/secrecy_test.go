package types

import (
	"strings"
	"testing"

	"puppet-impact/internal/base/value"
)

func TestTypeMadeFromASecretMasksIt(t *testing.T) {
	secret := value.SecretStr("hunter2")
	for _, name := range []string{"Enum", "Pattern"} {
		base, _ := Named(name)
		made, err := Parameterize(base, []value.Value{secret})
		if err != nil {
			t.Fatal(err)
		}
		typ := newWrapper(optional, made.(value.Type))
		if !typ.Accepts(secret) {
			t.Errorf("%s refuses its own parameter", name)
		}
		if message := Mismatch(typ, value.Str("other")); strings.Contains(message, secret.Text) || !strings.Contains(message, value.Mask) {
			t.Errorf("the mismatch of %s is %q", name, message)
		}
	}
}
