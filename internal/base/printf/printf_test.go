package printf

import (
	"math/big"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The directives are tested against Ruby through Puppet's sprintf and strftime, in testdata/differential.

func TestParsesNumbersAsRubyDoes(t *testing.T) {
	// From Ruby 3.1's Integer() and Float(). An empty result is a refusal.
	for _, c := range []struct{ text, integer, float string }{
		{"12", "12", "12.0"},
		{" -1_0 ", "-10", "-10.0"},
		{"0x1f", "31", "31.0"},
		{"0b1", "1", ""},
		{"0o7", "7", ""},
		{"017", "15", "17.0"},
		{"0_7", "7", "7.0"},
		{"09", "", "9.0"},
		{"1__0", "", ""},
		{"_1", "", ""},
		{"0x", "", ""},
		{"+-1", "", ""},
		{"1.5", "", "1.5"},
		{"1.", "", ""},
		{".5", "", "0.5"},
		{"1e3", "", "1000.0"},
		{"1_0.5", "", "10.5"},
		{"0x1.8p1", "", "3.0"},
		{"inf", "", ""},
		{"", "", ""},
		{"1e", "", ""},
	} {
		if n, ok := ParseInteger(c.text, 0); ok != (c.integer != "") || ok && n.String() != c.integer {
			t.Errorf("Integer(%q) = %v, %v", c.text, n, ok)
		}
		want, _ := strconv.ParseFloat(c.float, 64)
		if f, ok := ParseFloat(c.text); ok != (c.float != "") || ok && f != want {
			t.Errorf("Float(%q) = %v, %v", c.text, f, ok)
		}
	}
}

type minusTwo struct{}

func (minusTwo) Text() (string, error)      { return "-2", nil }
func (minusTwo) Inspect() (string, error)   { return "-2", nil }
func (minusTwo) Integer() (*big.Int, error) { return big.NewInt(-2), nil }
func (minusTwo) Float() (float64, error)    { return -2, nil }
func (minusTwo) IsString() bool             { return false }

func TestHugeWidthIsRefused(t *testing.T) {
	if _, err := Format("%99999999999999999999d", []Arg{minusTwo{}}, nil); err == nil {
		t.Error("no error")
	}
}

func FuzzFormats(f *testing.F) {
	for _, seed := range []string{"%-+08.3f %#x", "%2$*1$s", "%<a", "%_10:z %3N %", "plain"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, format string) {
		formatted, _ := Format(format, []Arg{minusTwo{}, minusTwo{}}, nil)
		dated := Strftime(time.Unix(0, 0).UTC(), format)
		_, parsed := Strptime(dated, format)
		if !strings.Contains(format, "%") && (formatted != format || dated != format || !parsed) {
			t.Errorf("%q has no directive, yet gave %q, %q, %v", format, formatted, dated, parsed)
		}
	})
}
