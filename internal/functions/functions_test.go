package functions

import "testing"

func TestEverySignatureParses(t *testing.T) {
	for _, name := range Names() {
		if len(Find(name).signatures()) == 0 {
			t.Errorf("%s has no signature", name)
		}
	}
}
