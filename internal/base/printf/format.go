// Package printf holds Ruby's conversions between values and text: format, scanf, strftime and
// strptime, and the strict Integer() and Float(). It knows neither Puppet's values nor the Ruby
// interpreter's, so both can use it.
package printf

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/base/limit"
)

// Arg is an argument of Format. Its errors are passed on unchanged.
type Arg interface {
	// Text is to_s.
	Text() (string, error)
	// Inspect is inspect.
	Inspect() (string, error)
	// Integer is Integer(arg), except that a float is rounded down.
	Integer() (*big.Int, error)
	// Float is Float(arg).
	Float() (float64, error)
	// IsString tells %c whether it has a character or a code point.
	IsString() bool
}

// Named finds the argument of %<name>s or %{name}.
type Named func(name string) (Arg, error)

// These keep a short format from asking for gigabytes.
const (
	maxWidth  = 1 << 20
	maxLength = 64 << 20
)

// Format is Ruby's format. named is nil unless the only argument is a hash.
func Format(format string, args []Arg, named Named) (string, error) {
	var out strings.Builder
	err := Pieces(format, args, named, func(text string, _ Arg) { out.WriteString(text) })
	return out.String(), err
}

// Pieces is Format for a caller that tracks where text comes from: it calls emit with each piece of
// the result in order. from is nil for the format's own text and for the padding around a string.
func Pieces(format string, args []Arg, named Named, emit func(text string, from Arg)) error {
	length := 0
	f := formatter{rest: format, args: args, named: named, emit: func(text string, from Arg) {
		length += len(text)
		emit(text, from)
	}}
	for length <= maxLength {
		text, rest, found := strings.Cut(f.rest, "%")
		if text != "" {
			emit(text, nil)
		}
		if !found {
			return nil
		}
		f.rest = rest
		if err := f.directive(); err != nil {
			return err
		}
	}
	return limit.Errorf("a format gives more than the limit of %d MiB", maxLength>>20)
}

type formatter struct {
	rest  string
	args  []Arg
	next  int
	style string // how arguments have been picked so far; a format keeps to one way
	named Named
	emit  func(string, Arg)
}

type spec struct {
	left, plus, space, zero, alt bool
	width                        int
	precision                    int // negative if there is none
	sized                        bool
	arg                          Arg
}

func (f *formatter) directive() error {
	s := spec{precision: -1}
	for f.rest != "" {
		var err error
		switch c := f.rest[0]; {
		case strings.IndexByte("-+ 0#", c) >= 0:
			f.rest = f.rest[1:]
			err = s.flag(c)
		case '1' <= c && c <= '9', c == '*':
			err = f.widthOrPosition(&s)
		case c == '.':
			err = f.precision(&s)
		case c == '<':
			s.arg, err = f.name(">")
		case c == '{':
			s.arg, err = f.name("}")
			if err == nil {
				return f.convert(s, 's')
			}
		default:
			f.rest = f.rest[1:]
			return f.convert(s, c)
		}
		if err != nil {
			return err
		}
	}
	return errors.New("incomplete format specifier; use %% (double %) instead")
}

func (s *spec) flag(c byte) error {
	if s.sized {
		return errors.New("flag after width or precision")
	}
	s.left = s.left || c == '-'
	s.plus = s.plus || c == '+'
	s.space = s.space || c == ' '
	s.zero = s.zero || c == '0'
	s.alt = s.alt || c == '#'
	return nil
}

// number reads digits. It saturates just above maxWidth.
func number(text string) (n int, rest string) {
	for text != "" && '0' <= text[0] && text[0] <= '9' {
		n = min(n*10+int(text[0]-'0'), maxWidth+1)
		text = text[1:]
	}
	return n, text
}

// position reads "N$", if that is what follows.
func (f *formatter) position() (Arg, error) {
	n, rest := number(f.rest)
	if n == 0 || !strings.HasPrefix(rest, "$") {
		return nil, nil
	}
	f.rest = rest[1:]
	return f.pick("numbered", n-1)
}

func (f *formatter) widthOrPosition(s *spec) (err error) {
	if arg, err := f.position(); arg != nil || err != nil {
		s.arg = arg
		return err
	}
	if s.sized {
		return errors.New("width given twice or after precision")
	}
	s.sized = true
	s.width, err = f.size()
	if s.width < 0 {
		s.left = true
		s.width = -s.width
	}
	return err
}

func (f *formatter) precision(s *spec) (err error) {
	if s.precision >= 0 {
		return errors.New("precision given twice")
	}
	f.rest = f.rest[1:]
	s.sized = true
	s.precision, err = f.size()
	return err
}

// size reads digits, "*" or "*N$".
func (f *formatter) size() (int, error) {
	var size *big.Int
	if rest, star := strings.CutPrefix(f.rest, "*"); star {
		f.rest = rest
		arg, err := f.position()
		if arg == nil && err == nil {
			arg, err = f.nextArg()
		}
		if err == nil {
			size, err = arg.Integer()
		}
		if err != nil {
			return 0, err
		}
	} else {
		var n int
		n, f.rest = number(f.rest)
		size = big.NewInt(int64(n))
	}
	if size.CmpAbs(big.NewInt(maxWidth)) > 0 {
		return 0, limit.Errorf("a width or precision is more than the limit of %d", maxWidth)
	}
	return int(size.Int64()), nil
}

func (f *formatter) name(closer string) (Arg, error) {
	name, rest, found := strings.Cut(f.rest[1:], closer)
	if !found {
		return nil, errors.New("malformed name - unmatched parenthesis")
	}
	f.rest = rest
	if err := f.keepTo("named"); err != nil {
		return nil, err
	}
	if f.named == nil {
		return nil, errors.New("one hash required")
	}
	return f.named(name)
}

func (f *formatter) keepTo(style string) error {
	if f.style != "" && f.style != style {
		return fmt.Errorf("%s argument mixed with %s", style, f.style)
	}
	f.style = style
	return nil
}

func (f *formatter) nextArg() (Arg, error) {
	f.next++
	return f.pick("unnumbered", f.next-1)
}

func (f *formatter) pick(style string, i int) (Arg, error) {
	if err := f.keepTo(style); err != nil {
		return nil, err
	}
	if i >= len(f.args) {
		return nil, errors.New("too few arguments")
	}
	return f.args[i], nil
}

func (f *formatter) convert(s spec, verb byte) (err error) {
	if verb == '%' || verb == '\n' || verb == 0 {
		if s.sized || s.left || s.plus || s.space || s.zero || s.alt {
			return errors.New("invalid format character - %")
		}
		f.emit("%"+strings.TrimPrefix(string(rune(verb)), "%"), nil)
		return nil
	}
	if strings.IndexByte("spcdiuxXobBfeEgGaA", verb) < 0 {
		return fmt.Errorf("malformed format string - %%%c", verb)
	}
	if s.arg == nil {
		s.arg, err = f.nextArg()
		if err != nil {
			return err
		}
	}
	var text string
	switch verb {
	case 's':
		text, err = s.arg.Text()
	case 'p':
		text, err = s.arg.Inspect()
	case 'c':
		text, err = character(s.arg)
		s.precision = -1
	default:
		text, err = s.numeral(verb)
		s.precision = -1
	}
	if err == nil {
		f.emitPadded(s, text)
	}
	return err
}

func (f *formatter) emitPadded(s spec, text string) {
	if s.precision >= 0 && len(text) > s.precision {
		end := 0
		for range s.precision {
			_, size := utf8.DecodeRuneInString(text[end:])
			end += size
		}
		text = text[:end]
	}
	padding := strings.Repeat(" ", max(0, s.width-utf8.RuneCountInString(text)))
	if padding != "" && !s.left {
		f.emit(padding, nil)
	}
	f.emit(text, s.arg)
	if padding != "" && s.left {
		f.emit(padding, nil)
	}
}

func character(arg Arg) (string, error) {
	if arg.IsString() {
		text, err := arg.Text()
		if err == nil && utf8.RuneCountInString(text) != 1 {
			err = errors.New("%c requires a character")
		}
		return text, err
	}
	n, err := arg.Integer()
	if err != nil {
		return "", err
	}
	if n.BitLen() > 31 || !utf8.ValidRune(rune(n.Int64())) {
		return "", errors.New("invalid character")
	}
	return string(rune(n.Int64())), nil
}
