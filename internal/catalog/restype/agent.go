package restype

import (
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// The types in this file steer the agent itself.

func notifyType() *Type {
	return describe(Type{Name: "notify"}, attributes{"withpath": trueOrFalse()}.free("message name"), nil)
}

func stageType() *Type { return describe(Type{Name: "stage"}, attributes{}.free("name"), nil) }

func scheduleType() *Type {
	all := attributes{
		"period":      parameter(oneOf("hourly daily weekly monthly never")),
		"periodmatch": parameter(oneOf("number distance")),
		"range":       property(text("be two times of day, such as '2 - 4:30'", isTimeRange)),
		"repeat":      parameter(spelled("be a whole number", isInteger)),
		"weekday": property(spelled("be a day of the week, or a number from 0 to 6",
			matches(`(?i)^([0-6]|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?)$`))),
	}.free("name")
	return describe(Type{Name: "schedule"}, all, func(r *catalog.Resource) *Refusal {
		if repeat := catalog.Word(r.Get("repeat")); r.Text("periodmatch") == "number" && repeat != "" && repeat != "1" {
			return refuse("repeat", "repeat is not 1, although periodmatch is number")
		}
		return nil
	})
}

func isTimeRange(text string) bool {
	times := strings.Split(text, "-")
	return len(times) == 2 && !slices.ContainsFunc(times, func(time string) bool {
		fields := append(strings.Split(strings.TrimSpace(time), ":"), "0")
		return !inRange(fields[0], 0, 23) || !inRange(fields[1], 0, 59)
	})
}

func inRange(digits string, lowest, highest int) bool {
	n, err := strconv.Atoi(digits)
	return err == nil && lowest <= n && n <= highest
}

func filebucketType() *Type {
	all := attributes{"path": parameter(holds("be an absolute path, or false", func(v value.Value) bool {
		name, isText := catalog.Text(v)
		return v.Kind() != value.KindArray && (!isText || IsAbsolute(name))
	}))}.free("name port server")
	return describe(Type{Name: "filebucket"}, all, nil)
}

func tidyType() *Type {
	all := attributes{
		"age":       parameter(text("be a quoted number with a unit of s, m, h, d or w", matches(`(?i)^(\d+[smhdw]\w*|\d)$`))),
		"max_files": parameter(spelled("be a whole number", isDigits)),
		"recurse":   parameter(spelled("be true, false, inf or a depth", matches(`^(true|false|inf|\d+)$`))),
		"rmdirs":    boolean(),
		"size":      parameter(text("be a quoted number with a unit of b, k, m, g or t", matches(`(?i)^(\d+[bkmgt]\w*|\d)$`))),
		"type":      parameter(oneOf("atime mtime ctime")),
	}.free("backup matches path")
	return describe(Type{Name: "tidy", Namevars: []string{"path"}, SharesNames: true}, all, func(r *catalog.Resource) *Refusal {
		recurse := catalog.Word(r.Get("recurse"))
		if isSet(r, "matches") && (r.Get("recurse") == nil || recurse == "false" || recurse == "0") {
			return refuse("matches", "it has matches, but does not recurse")
		}
		return nil
	})
}

// Resources returns the type of that name, which also refuses to manage a type for which exists is false.
func Resources(exists func(typeName string) bool) *Type {
	withoutEnsure := strings.Fields("augeas exec filebucket notify resources schedule selboolean stage tidy")
	all := attributes{
		"purge":              boolean(),
		"unless_system_user": parameter(spelled("be a Boolean or a number", matches(`^(true|false|\d+)$`))),
		"unless_uid":         property(spelled("be a number", isInteger)),
	}.free("name")
	return describe(Type{Name: "resources"}, all, func(r *catalog.Resource) *Refusal {
		name := r.Title
		if r.Get("name") != nil {
			name = r.Text("name")
		}
		if isWord(name) && !value.HasUnknown(r.TitleValue()) && !exists(name) {
			return refuse("name", "there is no resource type of that name")
		}
		if catalog.IsTrue(r.Get("purge")) && slices.Contains(withoutEnsure, name) {
			return refuse("purge", "resources of type %s cannot be purged, as they have no ensure", name)
		}
		return nil
	})
}
