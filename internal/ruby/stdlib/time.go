package stdlib

import (
	"math"
	"strings"
	"time"

	"puppet-impact/internal/base/printf"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// instant is the state of a Time, which is in UTC or at a fixed offset. How one that is local reads depends
// on the server's time zone.
type instant struct {
	time.Time
	local bool
}

const (
	clock    = "the clock"
	timeZone = "the server's time zone"
)

// zoneOf returns the zone that a name or a number of seconds stands for, or nil.
func zoneOf(v ruby.Value) *time.Location {
	switch v := v.(type) {
	case ruby.Int:
		return time.FixedZone("", int(v))
	case *ruby.String:
		if name := v.Text(); name == "UTC" || name == "Z" || name == "-00:00" || name == "-0000" {
			return time.UTC
		} else if offset, known := printf.ZoneOffset(name); known {
			return time.FixedZone("", offset)
		}
	}
	return nil
}

func later(c native.Call, t time.Time, seconds ruby.Value) time.Time {
	whole, fraction := math.Modf(c.AsFloat(seconds))
	return time.Unix(t.Unix()+int64(whole), int64(t.Nanosecond())+int64(math.Floor(fraction*1e9))).In(t.Location())
}

func wallTime(c native.Call, parts []ruby.Value, zone *time.Location) time.Time {
	fields := []int{0, 1, 1, 0, 0, 0}
	most := []int{math.MaxInt, 12, 31, 24, 59, 60}
	for i, part := range parts {
		if text, ok := part.(*ruby.String); ok && strings.Trim(text.Text(), "0123456789") != "" {
			c.CannotRun("a part of a time in words is not supported")
		} else if part == ruby.Nil {
			continue
		}
		n := c.AsInt(c.Call(part, "to_i"))
		if i > 0 && (n < fields[i] || n > most[i]) {
			c.Raise(ruby.ArgumentError, "argument out of range")
		}
		fields[i] = n
	}
	return time.Date(fields[0], time.Month(fields[1]), fields[2], fields[3], fields[4], fields[5], 0, zone)
}

// parseTime tries formats in turn. Text without a zone is read in the zone otherwise, which may be nil. A day that
// its month lacks is not read, since Time and Date differ on it.
func parseTime(text string, otherwise *time.Location, formats ...string) (t time.Time, ok bool) {
	for _, format := range formats {
		d, ok := printf.Strptime(text, format)
		zone := otherwise
		if d.Zone != "" {
			zone = zoneOf(ruby.NewString(d.Zone))
		}
		if ok && d.HasYear && zone != nil {
			t = time.Date(d.Year, time.Month(d.Month), d.Day, d.Hour, d.Minute, d.Second, d.Nanosecond, zone)
			return t, t.Day() == d.Day
		}
	}
	return t, false
}

var usualTimeFormats = []string{"%FT%T %z", "%FT%T.%N %z", "%F %T %z", "%F %T.%N %z", "%a, %d %b %Y %T %z"}

func defineTime() *ruby.Class {
	class := native.Class(ruby.ObjectClass, "Time", ruby.ObjectClass)
	class.Include(ruby.ComparableModule)
	defineTimeMakers(class)
	self := func(c native.Call) instant { return native.Data[instant](c.VM, c.Self) }
	native.Method(class, "getutc getgm", 0, 0, func(c native.Call) ruby.Value { return timeIn(class, self(c).Time, time.UTC) })
	native.Method(class, "getlocal", 0, 1, func(c native.Call) ruby.Value { return timeIn(class, self(c).Time, zoneOf(c.Arg(0))) })
	for names, copying := range map[string]string{"utc gmtime": "getutc", "localtime": "getlocal"} {
		native.Method(class, names, 0, 1, func(c native.Call) ruby.Value {
			if moved := native.Data[instant](c.VM, c.Call(c.Self, copying, c.Args...)); moved != self(c) {
				c.Modify(c.Self)
				c.Self.(*ruby.Object).Data = moved
			}
			return c.Self
		})
	}
	native.Method(class, "utc? gmt?", 0, 0, func(c native.Call) ruby.Value { return ruby.Bool(!self(c).local && self(c).Location() == time.UTC) })
	native.Method(class, "to_i tv_sec", 0, 0, func(c native.Call) ruby.Value { return ruby.Int(self(c).Unix()) })
	native.Method(class, "nsec tv_nsec", 0, 0, func(c native.Call) ruby.Value { return ruby.Int(self(c).Nanosecond()) })
	native.Method(class, "<=>", 1, 1, func(c native.Call) ruby.Value {
		if !c.IsA(c.Args[0], class) {
			return ruby.Nil
		}
		return ruby.Int(self(c).Compare(native.Data[instant](c.VM, c.Args[0]).Time))
	})
	native.Method(class, "+", 1, 1, func(c native.Call) ruby.Value {
		return ruby.NewObject(class, instant{later(c, self(c).Time, c.Args[0]), self(c).local})
	})
	native.Method(class, "strftime", 1, 1, func(c native.Call) ruby.Value { return self(c).format(c, c.Text(0)) })
	for names, format := range map[string]string{
		"year": "%Y", "month mon": "%m", "day mday": "%d", "hour": "%H", "min": "%M", "sec": "%S", "wday": "%w", "yday": "%j",
	} {
		native.Method(class, names, 0, 0, func(c native.Call) ruby.Value { return c.Call(self(c).format(c, format), "to_i") })
	}
	return class
}

// timeIn returns a Time, which is local if zone is nil.
func timeIn(class *ruby.Class, t time.Time, zone *time.Location) ruby.Value {
	if zone == nil {
		return ruby.NewObject(class, instant{t.UTC(), true})
	}
	return ruby.NewObject(class, instant{Time: t.In(zone)})
}

func defineTimeMakers(class *ruby.Class) {
	native.Unknowns(class, "now", clock)
	native.Unknowns(class, "local mktime", timeZone)
	native.Static(class, "new", 0, 7, func(c native.Call) ruby.Value {
		if len(c.Args) == 0 {
			return c.Outside("Time.new", clock)
		}
		zone := zoneOf(c.Arg(6))
		if zone == nil {
			return c.Outside("Time.new", timeZone)
		}
		return timeIn(class, wallTime(c, c.Args[:6], zone), zone)
	})
	native.Static(class, "utc gm", 1, 6, func(c native.Call) ruby.Value { return timeIn(class, wallTime(c, c.Args, time.UTC), time.UTC) })
	native.Static(class, "at", 1, 2, func(c native.Call) ruby.Value {
		if len(c.Args) == 2 && c.Option("in") == nil {
			c.CannotRun("Time.at with microseconds is not supported")
		}
		return timeIn(class, later(c, time.Unix(0, 0), c.Args[0]), zoneOf(c.Option("in")))
	})
	parser := func(formats func(native.Call) []string) native.Func {
		return func(c native.Call) ruby.Value {
			if t, ok := parseTime(c.Text(0), nil, formats(c)...); ok {
				return timeIn(class, t, t.Location())
			}
			return c.Outside("Time.parse", timeZone)
		}
	}
	native.Static(class, "parse iso8601 xmlschema rfc2822 rfc822", 1, 1, parser(func(native.Call) []string { return usualTimeFormats }))
	native.Static(class, "strptime", 2, 2, parser(func(c native.Call) []string { return []string{c.Text(1)} }))
	// Date and DateTime take text without a zone to be in UTC.
	native.Static(class, "read_as_date", 1, 2, func(c native.Call) ruby.Value {
		formats := append([]string{"%FT%T", "%F %T", "%F"}, usualTimeFormats...)
		if len(c.Args) == 2 {
			formats = []string{c.Text(1)}
		}
		t, ok := parseTime(c.Text(0), time.UTC, formats...)
		if !ok {
			c.CannotRun("reading a date in this form is not supported")
		}
		return timeIn(class, t, t.Location())
	}).Private()
}

func (t instant) format(c native.Call, format string) ruby.Value {
	if t.local {
		c.Args = []ruby.Value{ruby.Int(t.Unix()), ruby.NewString(format)}
		return c.Outside("Time#strftime", timeZone)
	}
	return ruby.NewString(printf.Strftime(t.Time, format))
}
