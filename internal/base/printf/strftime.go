package printf

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// composites are the directives that stand for a run of others.
var composites = map[byte]string{
	'c': "%a %b %e %H:%M:%S %Y", 'D': "%m/%d/%y", 'x': "%m/%d/%y", 'F': "%Y-%m-%d", 'T': "%H:%M:%S", 'X': "%H:%M:%S",
	'R': "%H:%M", 'r': "%I:%M:%S %p", 'v': "%e-%^b-%Y",
}

type timeSpec struct {
	pad         byte // '0', ' ', '-' for none, or 0 for the directive's own
	upper, swap bool
	width       int
	colons      int
	verb        byte // 0 if the format ends first
}

// readTimeSpec reads what follows a percent sign.
func readTimeSpec(format string) (s timeSpec, rest string) {
	for ; format != "" && strings.IndexByte("-0_^#", format[0]) >= 0; format = format[1:] {
		switch c := format[0]; c {
		case '^':
			s.upper = true
		case '#':
			s.swap = true
		case '_':
			s.pad = ' '
		default:
			s.pad = c
		}
	}
	s.width, format = number(format)
	rest = strings.TrimLeft(format, ":")
	s.colons = len(format) - len(rest)
	if len(rest) > 1 && (rest[0] == 'E' || rest[0] == 'O') {
		rest = rest[1:]
	}
	if rest == "" {
		return s, ""
	}
	s.verb = rest[0]
	return s, rest[1:]
}

// Strftime is Ruby's Time#strftime. A directive that Ruby does not know is copied.
func Strftime(t time.Time, format string) string {
	var out strings.Builder
	for {
		text, directive, found := strings.Cut(format, "%")
		out.WriteString(text)
		if !found {
			return out.String()
		}
		var s timeSpec
		s, format = readTimeSpec(directive)
		if text, ok := s.format(t); ok {
			out.WriteString(text)
		} else {
			out.WriteString("%" + directive[:len(directive)-len(format)])
		}
	}
}

func (s timeSpec) format(t time.Time) (string, bool) {
	const maxTimeWidth = 1024
	switch {
	case s.width > maxTimeWidth:
		return "", false
	case s.verb == 'z':
		return s.offset(t), s.colons <= 3
	case s.colons > 0:
		return "", false
	case s.verb == 'L' || s.verb == 'N':
		if s.width == 0 {
			s.width = map[byte]int{'L': 3, 'N': 9}[s.verb]
		}
		return (fmt.Sprintf("%09d", t.Nanosecond()) + strings.Repeat("0", s.width))[:s.width], true
	}
	if n, width, pad := timeNumber(t, s.verb); width > 0 {
		if n < 0 && width == 4 {
			width++
		}
		return s.padded(strconv.Itoa(n), width, pad), true
	}
	text, ok := timeText(t, s.verb)
	if s.swap && (s.verb == 'p' || s.verb == 'Z') {
		text = strings.ToLower(text)
	} else if s.upper || s.swap && composites[s.verb] == "" {
		text = strings.ToUpper(text)
	}
	return s.padded(text, 0, ' '), ok
}

func (s timeSpec) padded(text string, width int, pad byte) string {
	if s.pad != 0 {
		pad = s.pad
	}
	if s.width > 0 {
		width = s.width
	}
	padding := strings.Repeat(string(pad), max(0, width-len(text)))
	switch pad {
	case '-':
		return text
	case '0':
		sign, digits := cutSign(text)
		return sign + padding + digits
	}
	return padding + text
}

func (s timeSpec) offset(t time.Time) string {
	_, seconds := t.Zone()
	sign := "+"
	if seconds < 0 {
		sign = "-"
		seconds = -seconds
	}
	tail := fmt.Sprintf(":%02d", seconds/60%60)
	switch {
	case s.colons == 0:
		tail = tail[1:]
	case s.colons == 2, s.colons == 3 && seconds%60 != 0:
		tail += fmt.Sprintf(":%02d", seconds%60)
	case s.colons == 3 && seconds%3600 == 0:
		tail = ""
	}
	return s.padded(sign+strconv.Itoa(seconds/3600)+tail, 3+len(tail), '0')
}

// timeNumber returns a width of 0 if the directive is not a number.
func timeNumber(t time.Time, verb byte) (n, width int, pad byte) {
	isoYear, isoWeek := t.ISOWeek()
	weekday := int(t.Weekday())
	hour12 := (t.Hour()+11)%12 + 1
	switch verb {
	case 'Y':
		return t.Year(), 4, '0'
	case 'G':
		return isoYear, 4, '0'
	case 'j':
		return t.YearDay(), 3, '0'
	case 's':
		return int(t.Unix()), 1, '0'
	case 'u':
		return (weekday+6)%7 + 1, 1, '0'
	case 'w':
		return weekday, 1, '0'
	}
	if i := strings.IndexByte("ekl", verb); i >= 0 {
		return [...]int{t.Day(), t.Hour(), hour12}[i], 2, ' '
	}
	if i := strings.IndexByte("CygmdHIMSVUW", verb); i >= 0 {
		return [...]int{
			t.Year() / 100, t.Year() % 100, isoYear % 100, int(t.Month()), t.Day(), t.Hour(), hour12, t.Minute(), t.Second(),
			isoWeek, (t.YearDay() + 6 - weekday) / 7, (t.YearDay() + 6 - (weekday+6)%7) / 7,
		}[i], 2, '0'
	}
	return 0, 0, 0
}

func timeText(t time.Time, verb byte) (string, bool) {
	if i := strings.IndexByte("AaBbhpP", verb); i >= 0 {
		return t.Format([...]string{"Monday", "Mon", "January", "Jan", "Jan", "PM", "pm"}[i]), true
	}
	if i := strings.IndexByte("nt%", verb); i >= 0 {
		return "\n\t%"[i : i+1], true
	}
	if verb == 'Z' {
		name, _ := t.Zone()
		return name, true
	}
	format, ok := composites[verb]
	return Strftime(t, format), ok
}
