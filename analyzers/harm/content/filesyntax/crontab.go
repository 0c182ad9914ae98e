package filesyntax

import (
	"slices"
	"strconv"
	"strings"
)

// cronField is one of the five fields of a schedule.
type cronField struct {
	name            string
	lowest, highest int
	// words are the first three letters of the names that stand for numbers.
	words string
}

var cronFields = []cronField{
	{name: "minute", highest: 59},
	{name: "hour", highest: 23},
	{name: "day of the month", lowest: 1, highest: 31},
	{name: "month", lowest: 1, highest: 12, words: "jan feb mar apr may jun jul aug sep oct nov dec"},
	{name: "day of the week", highest: 7, words: "sun mon tue wed thu fri sat"},
}

var cronNicknames = strings.Fields("@reboot @yearly @annually @monthly @weekly @daily @midnight @hourly @every_minute @every_second")

// checkCrontab takes what Debian's cron or cronie does. The libraries for Go read other dialects, and only the schedule.
func checkCrontab(text string, hasUser bool) *Problem {
	number := 0
	for line := range strings.Lines(text) {
		number++
		words := strings.Fields(line)
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		if cause := checkCronLine(words, hasUser); cause != "" {
			return &Problem{Line: number, Cause: cause}
		}
		if !strings.HasSuffix(line, "\n") {
			return &Problem{Line: number, Cause: "the last line does not end in a newline, so cron ignores it or the whole file"}
		}
	}
	return nil
}

func checkCronLine(words []string, hasUser bool) (cause string) {
	isVariable := strings.Contains(words[0], "=") || len(words) > 1 && words[1][0] == '='
	switch {
	case isVariable:
		return ""
	case words[0][0] == '@' && !slices.Contains(cronNicknames, words[0]):
		return "cron has no such name for a schedule"
	case words[0][0] == '@':
		return checkCronCommand(words[1:], hasUser)
	}
	words[0] = strings.TrimPrefix(words[0], "-") // cronie does not log such a job
	for i, field := range cronFields {
		if i == len(words) || !field.accepts(words[i]) {
			return "the " + field.name + " is missing or is not one that cron takes"
		}
	}
	return checkCronCommand(words[len(cronFields):], hasUser)
}

func checkCronCommand(words []string, hasUser bool) (cause string) {
	switch {
	case len(words) == 0:
		return "a job has no command"
	case hasUser && (len(words) == 1 || strings.IndexAny(words[0], "/*[(") == 0 || strings.Contains(words[0], "=")):
		return "a job here needs a user between its schedule and its command"
	}
	return ""
}

// accepts takes a list of numbers and ranges, each with an optional step. In cronie, a~b is a random number in that range.
func (f cronField) accepts(list string) bool {
	for item := range strings.SplitSeq(strings.TrimSuffix(list, ","), ",") {
		span, step, hasStep := strings.Cut(item, "/")
		if n, err := strconv.Atoi(step); hasStep && (err != nil || n < 1) {
			return false
		}
		if span == "*" {
			continue
		}
		ends := strings.SplitN(span, "-", 2)
		if strings.Contains(span, "~") {
			ends = strings.FieldsFunc(span, func(c rune) bool { return c == '~' })
		}
		if slices.ContainsFunc(ends, func(end string) bool { return !f.isValue(end) }) {
			return false
		}
	}
	return true
}

func (f cronField) isValue(text string) bool {
	if n, err := strconv.Atoi(text); err == nil {
		return f.lowest <= n && n <= f.highest
	}
	const abbreviated = 3
	return len(text) >= abbreviated && slices.Contains(strings.Fields(f.words), strings.ToLower(text[:abbreviated]))
}
