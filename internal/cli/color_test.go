package cli

import (
	"os"
	"testing"

	"golang.org/x/term"
)

func TestColorIsOnlyForATerminalThatWantsIt(t *testing.T) {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil || !term.IsTerminal(int(terminal.Fd())) {
		t.Skip("needs a pseudo-terminal")
	}
	defer terminal.Close()
	for _, test := range []struct {
		env  map[string]string
		file string
		want bool
	}{
		{want: true},
		{file: "report.txt"},
		{env: map[string]string{"NO_COLOR": "1"}},
		{env: map[string]string{"TERM": "dumb"}},
	} {
		c := &command{stdout: terminal, getenv: func(name string) string { return test.env[name] }}
		if got := c.color(test.file); got != test.want {
			t.Errorf("%+v: colour is %v", test, got)
		}
	}
}
