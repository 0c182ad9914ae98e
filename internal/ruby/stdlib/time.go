package stdlib

import (
	"strings"
	"time"

	"puppet-impact/internal/printf"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// instant is the state of a Time. How one that is local reads depends on the server's time zone.
type instant struct {
	time.Time
	local bool
}

const (
	clock    = "the clock"
	timeZone = "the server's time zone"
)

// zoned leaves out the reading of a time at an offset, as it does a local one: only UTC is formatted here.
func zoned(t time.Time, offset int) instant { return instant{t.UTC(), offset != 0} }

func defineTime() *ruby.Class {
	native.Unknowns(native.Class(ruby.ObjectClass, "DateTime", ruby.ObjectClass), "now", clock)

	class := native.Class(ruby.ObjectClass, "Time", ruby.ObjectClass)
	class.Include(ruby.ComparableModule)
	native.Unknowns(class, "now", clock)
	native.Unknowns(class, "local mktime", timeZone)
	native.Static(class, "new", 0, 7, func(c native.Call) ruby.Value {
		if len(c.Args) == 0 {
			return c.Outside("Time.new", clock)
		}
		offset, known := printf.ZoneOffset(c.ToS(c.Arg(6)).Text())
		if len(c.Args) < 7 || !known {
			return c.Outside("Time.new", timeZone)
		}
		wall := native.Data[instant](c.VM, c.Call(class, "utc", c.Args[:6]...))
		return ruby.NewObject(class, zoned(wall.Add(-time.Duration(offset)*time.Second), offset))
	})
	native.Static(class, "parse iso8601 xmlschema", 1, 1, func(c native.Call) ruby.Value {
		text := strings.Replace(c.Text(0), " UTC", "Z", 1)
		for _, layout := range []string{time.RFC3339, time.DateTime + "Z07:00", time.DateTime + " -0700", time.DateTime + " -07:00"} {
			if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
				_, offset := t.Zone()
				return ruby.NewObject(class, zoned(t, offset))
			}
		}
		return c.Outside("Time.parse", timeZone)
	})
	native.Static(class, "at", 1, 1, func(c native.Call) ruby.Value {
		return ruby.NewObject(class, instant{time.Unix(int64(c.AsInt(c.Args[0])), 0).UTC(), true})
	})
	native.Static(class, "utc gm", 1, 6, func(c native.Call) ruby.Value {
		fields := []int{0, 1, 1, 0, 0, 0}
		for i, arg := range c.Args {
			fields[i] = c.AsInt(c.Call(arg, "to_i"))
		}
		return ruby.NewObject(class, instant{Time: time.Date(fields[0], time.Month(fields[1]), fields[2], fields[3], fields[4], fields[5], 0, time.UTC)})
	})
	self := func(c native.Call) instant { return native.Data[instant](c.VM, c.Self) }
	native.Method(class, "utc gmtime getutc", 0, 0, func(c native.Call) ruby.Value { return ruby.NewObject(class, instant{Time: self(c).Time}) })
	native.Method(class, "to_i", 0, 0, func(c native.Call) ruby.Value { return ruby.Int(self(c).Unix()) })
	native.Method(class, "<=>", 1, 1, func(c native.Call) ruby.Value {
		return ruby.Int(self(c).Compare(native.Data[instant](c.VM, c.Args[0]).Time))
	})
	native.Method(class, "+", 1, 1, func(c native.Call) ruby.Value {
		return ruby.NewObject(class, instant{self(c).Add(time.Duration(c.AsInt(c.Args[0])) * time.Second), self(c).local})
	})
	native.Method(class, "strftime", 1, 1, func(c native.Call) ruby.Value { return self(c).format(c, c.Text(0)) })
	for names, format := range map[string]string{"to_s inspect": "%F %T UTC", "iso8601 xmlschema": "%FT%TZ"} {
		native.Method(class, names, 0, 0, func(c native.Call) ruby.Value { return self(c).format(c, format) })
	}
	for names, format := range map[string]string{
		"year": "%Y", "month mon": "%m", "day mday": "%d", "hour": "%H", "min": "%M", "sec": "%S", "wday": "%w", "yday": "%j",
	} {
		native.Method(class, names, 0, 0, func(c native.Call) ruby.Value { return c.Call(self(c).format(c, format), "to_i") })
	}
	return class
}

func (t instant) format(c native.Call, format string) ruby.Value {
	if t.local {
		c.Args = []ruby.Value{ruby.Int(t.Unix()), ruby.NewString(format)}
		return c.Outside("Time#strftime", timeZone)
	}
	return ruby.NewString(printf.Strftime(t.Time, format))
}
