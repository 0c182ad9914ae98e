package printf

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Date is what Strptime found. Fields that the format lacks are those of the first moment of a year.
type Date struct {
	Year, Month, Day, Hour, Minute, Second, Nanosecond int
	HasYear                                            bool
	// Zone is as written, for ZoneOffset; "" if there was none.
	Zone string
}

// Strptime is Ruby's DateTime._strptime. It fails unless the format covers all of text.
func Strptime(text, format string) (Date, bool) {
	p := dateParser{rest: text, Date: Date{Month: 1, Day: 1}}
	ok := p.parse(format) && p.rest == ""
	if p.meridian > 0 {
		p.Hour = p.Hour%12 + 12*(p.meridian-1)
	}
	return p.Date, ok
}

type dateParser struct {
	Date
	rest     string
	meridian int // 1 for AM, 2 for PM
}

func (p *dateParser) parse(format string) bool {
	for format != "" {
		c := format[0]
		format = format[1:]
		ok := true
		switch {
		case strings.IndexByte(blanks, c) >= 0:
			p.rest = strings.TrimLeft(p.rest, blanks)
		case c == '%' && format != "":
			var s timeSpec
			s, format = readTimeSpec(format)
			ok = p.directive(s.verb, numberFollows(format))
		default:
			p.rest, ok = strings.CutPrefix(p.rest, string([]byte{c}))
		}
		if !ok {
			return false
		}
	}
	return true
}

func numberFollows(format string) bool {
	return format != "" && '0' <= format[0] && format[0] <= '9' ||
		len(format) > 1 && format[0] == '%' && strings.IndexByte("CDdeFGgHIjkLlMmNQRrSsTUuVvWwXxYy", format[1]) >= 0
}

func (p *dateParser) directive(verb byte, crowded bool) (ok bool) {
	var unused int
	switch verb {
	case 'Y':
		sign, rest := cutSign(p.rest)
		p.rest = rest
		p.HasYear = true
		ok = p.number(&p.Year, map[bool]int{true: 4, false: 9}[crowded], 0, 1e9)
		if sign == "-" {
			p.Year = -p.Year
		}
	case 'y':
		ok = p.number(&p.Year, 2, 0, 99)
		p.HasYear = true
		p.Year = 1969 + (p.Year+31)%100
	case 'm':
		ok = p.number(&p.Month, 2, 1, 12)
	case 'd', 'e':
		ok = p.spaced(&p.Day, 1, 31)
	case 'H', 'k':
		ok = p.spaced(&p.Hour, 0, 24)
	case 'I', 'l':
		ok = p.spaced(&p.Hour, 1, 12)
	case 'M':
		ok = p.number(&p.Minute, 2, 0, 59)
	case 'S':
		ok = p.number(&p.Second, 2, 0, 60)
	case 'L', 'N':
		ok = p.fraction(verb, crowded)
	case 'j':
		ok = p.number(&unused, 3, 1, 366)
	case 'U', 'W', 'V', 'u', 'w':
		ok = p.number(&unused, 2, 0, 53)
	case 'B', 'b', 'h':
		p.Month = p.name(12, func(i int) string { return time.Month(i + 1).String() })
		ok = p.Month > 0
	case 'A', 'a':
		ok = p.name(7, func(i int) string { return time.Weekday(i).String() }) > 0
	case 'p', 'P':
		p.meridian = p.name(2, func(i int) string { return [...]string{"AM", "PM"}[i] })
		ok = p.meridian > 0
	case 'z', 'Z':
		p.Zone = zonePattern().FindString(p.rest)
		p.rest = p.rest[len(p.Zone):]
		ok = p.Zone != ""
	case 'n', 't':
		ok = p.parse(" ")
	case '%':
		p.rest, ok = strings.CutPrefix(p.rest, "%")
	default:
		ok = composites[verb] != "" && p.parse(composites[verb])
	}
	return ok
}

func (p *dateParser) digits(width int) string {
	end := min(width, len(p.rest)-len(strings.TrimLeft(p.rest, "0123456789")))
	digits := p.rest[:end]
	p.rest = p.rest[end:]
	return digits
}

func (p *dateParser) number(into *int, width, least, most int) bool {
	n, err := strconv.Atoi(p.digits(width))
	*into = n
	return err == nil && least <= n && n <= most
}

func (p *dateParser) spaced(into *int, least, most int) bool {
	if rest, ok := strings.CutPrefix(p.rest, " "); ok {
		p.rest = rest
		return p.number(into, 1, least, most)
	}
	return p.number(into, 2, least, most)
}

func (p *dateParser) fraction(verb byte, crowded bool) bool {
	width := len(p.rest)
	if crowded {
		width = map[byte]int{'L': 3, 'N': 9}[verb]
	}
	digits := p.digits(width)
	p.Nanosecond, _ = strconv.Atoi((digits + "000000000")[:9])
	return digits != ""
}

// name reads one of count names, whole or cut to three letters, and returns its number from 1, or 0.
func (p *dateParser) name(count int, nameOf func(int) string) int {
	for i := range count {
		full := nameOf(i)
		for _, name := range []string{full, full[:min(3, len(full))]} {
			if len(p.rest) >= len(name) && strings.EqualFold(p.rest[:len(name)], name) {
				p.rest = p.rest[len(name):]
				return i + 1
			}
		}
	}
	return 0
}

var zonePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:(?:gmt|utc?)?([-+])(\d\d?)(?::?(\d\d)(?::?(\d\d))?)?|[a-z]+)`)
})

// zoneMinutes holds the common ones among the abbreviations that Ruby knows.
var zoneMinutes = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 60, "bst": 60, "cet": 60, "met": 60, "wat": 60, "cest": 120, "mest": 120,
	"eet": 120, "sast": 120, "eest": 180, "msk": 180, "eat": 180, "ist": 330, "sgt": 480, "hkt": 480, "awst": 480, "jst": 540,
	"kst": 540, "acst": 570, "aest": 600, "aedt": 660, "nzst": 720, "nzdt": 780, "brt": -180, "adt": -180, "nst": -210,
	"ast": -240, "edt": -240, "est": -300, "cdt": -300, "cst": -360, "mdt": -360, "mst": -420, "pdt": -420, "pst": -480,
	"akdt": -480, "akst": -540, "hst": -600,
}

// ZoneOffset returns how many seconds a zone such as "CET" or "+01:00" is ahead of UTC.
func ZoneOffset(zone string) (int, bool) {
	parts := zonePattern().FindStringSubmatch(zone)
	if parts == nil || parts[1] == "" {
		minutes, ok := zoneMinutes[strings.ToLower(zone)]
		return minutes * 60, ok
	}
	seconds := 0
	for _, part := range parts[2:] {
		n, _ := number(part)
		seconds = seconds*60 + n
	}
	if parts[1] == "-" {
		seconds = -seconds
	}
	return seconds, true
}
