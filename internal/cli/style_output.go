package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/analyzers/style"
	"puppet-impact/internal/output/report"
	"puppet-impact/rules"
)

// styleEntry is a problem with the fields of puppet-lint's JSON and of its --log-format.
type styleEntry struct {
	Message   string `json:"message"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	Kind      string `json:"kind"`
	Check     string `json:"check"`
	FullPath  string `json:"fullpath"`
	Path      string `json:"path"`
	Filename  string `json:"filename"`
	Reason    string `json:"reason,omitzero"`
	UpperKind string `json:"KIND"`
	Context   string `json:"context,omitzero"`
}

func kindOf(p style.Problem) string {
	switch {
	case p.Ignored:
		return "ignored"
	case p.Fixed:
		return "fixed"
	case p.Check.IsError:
		return "error"
	}
	return "warning"
}

// shows applies --show-ignored and --error-level.
func (s *styleCmd) shows(p style.Problem) bool {
	if p.Ignored {
		return s.config.ShowIgnored
	}
	return p.Fixed || slices.Contains([]string{"", "all", kindOf(p)}, s.config.ErrorLevel)
}

func (s *styleCmd) entries(file styledFile) []styleEntry {
	entries := []styleEntry{}
	for _, p := range file.problems {
		if !s.shows(p) {
			continue
		}
		entry := styleEntry{
			Message: p.Message, Line: p.Line, Column: p.Column, Kind: kindOf(p), UpperKind: strings.ToUpper(kindOf(p)), Check: p.Check.Name,
			FullPath: file.fullPath, Path: file.path, Filename: filepath.Base(file.path), Reason: p.Reason,
		}
		if s.config.WithContext {
			line, _, _ := strings.Cut(file.text[lineStart(file.text, p.Start):], "\n")
			entry.Context = strings.TrimRight(line, " \t\r")
		}
		entries = append(entries, entry)
	}
	return entries
}

func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

func (s *styleCmd) writeResults(ctx context.Context, files []styledFile, line logFormat) error {
	if name := cmp.Or(s.config.CodeClimateFile, s.getenv("CODECLIMATE_REPORT_FILE")); name != "" {
		if err := s.writeTo(ctx, name, publicFile, func(w io.Writer) error { return s.writeAs("gitlab", w, files) }); err != nil {
			return err
		}
	}
	return s.write(ctx, publicFile, func(w io.Writer) error {
		switch {
		case s.format != "text":
			return s.writeAs(s.format, w, files)
		case s.config.SARIF:
			return s.writeAs("sarif", w, files)
		case s.config.JSON:
			return s.writeJSON(w, files)
		}
		for _, file := range files {
			for _, entry := range s.entries(file) {
				s.writeEntry(w, entry, line)
			}
		}
		if s.getenv("GITHUB_ACTION") != "" {
			return s.writeAs("github", w, files)
		}
		return nil
	})
}

func (s *styleCmd) writeEntry(w io.Writer, entry styleEntry, line logFormat) {
	fmt.Fprintln(w, printable(line.apply(entry)))
	if entry.Reason != "" {
		fmt.Fprintln(w, " ", printable(entry.Reason))
	}
	if s.config.WithContext {
		code := strings.TrimLeft(entry.Context, " \t")
		indentation := utf8.RuneCountInString(entry.Context) - utf8.RuneCountInString(code)
		fmt.Fprintf(w, "\n  %s\n  %*s\n\n", printable(code), max(1, entry.Column-indentation), "^")
	}
}

// writeJSON writes one list for each file.
func (s *styleCmd) writeJSON(w io.Writer, files []styledFile) error {
	lists := make([][]styleEntry, len(files))
	for i, file := range files {
		lists[i] = s.entries(file)
		for j := range lists[i] {
			lists[i][j].Context = strings.TrimSpace(lists[i][j].Context)
		}
	}
	if err := json.MarshalWrite(w, lists, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w)
	return err
}

// writeAs writes the problems that remain in one of the formats of our own reports.
func (s *styleCmd) writeAs(name string, w io.Writer, files []styledFile) error {
	format, err := report.Lookup(name)
	if err != nil {
		return err
	}
	texts := map[string]string{}
	r := &rules.Report{Schema: rules.Schema, Findings: []rules.Finding{}, Source: func(file string) string { return texts[file] }}
	for _, file := range files {
		path := filepath.ToSlash(filepath.Clean(file.path))
		texts[path] = file.text
		seen := map[string]int{}
		for _, p := range file.problems {
			if !s.shows(p) || p.Ignored || p.Fixed {
				continue
			}
			if !slices.ContainsFunc(r.Rules, func(rule rules.Rule) bool { return rule.ID == p.Check.Name }) {
				r.Rules = append(r.Rules, rules.Rule{ID: p.Check.Name, Severity: p.Check.Severity(), Summary: p.Check.Summary, Help: p.Check.Why})
			}
			// A fingerprint holds no position, so that it outlasts edits above the problem.
			seen[p.Check.Name]++
			fingerprint := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%d", path, p.Check.Name, seen[p.Check.Name]))
			r.Findings = append(r.Findings, rules.Finding{
				Rule: p.Check.Name, Severity: p.Check.Severity(), Message: p.Message, Fingerprint: fmt.Sprintf("%x", fingerprint[:16]),
				Location: rules.Location{File: path, Line: p.Line, Column: 1 + p.Start - lineStart(file.text, p.Start)},
			})
		}
	}
	return format(w, r, report.Options{Full: true, Version: version()})
}

func defaultLogFormat(withFilename bool) string {
	const line = "%{KIND}: %{message} on line %{line} (check: %{check})"
	if withFilename {
		return "%{path} - " + line
	}
	return line
}

// logFormat is a --log-format, as a format for fmt and the fields that it takes.
type logFormat struct {
	format string
	fields []func(styleEntry) string
}

var logFields = map[string]func(styleEntry) string{
	"path":     func(e styleEntry) string { return e.Path },
	"filename": func(e styleEntry) string { return e.Filename },
	"fullpath": func(e styleEntry) string { return e.FullPath },
	"line":     func(e styleEntry) string { return strconv.Itoa(e.Line) },
	// Versions of puppet-lint before 2 had this name, and Rakefiles still do.
	"linenumber": func(e styleEntry) string { return strconv.Itoa(e.Line) },
	"column":     func(e styleEntry) string { return strconv.Itoa(e.Column) },
	"kind":       func(e styleEntry) string { return e.Kind },
	"KIND":       func(e styleEntry) string { return e.UpperKind },
	"check":      func(e styleEntry) string { return e.Check },
	"message":    func(e styleEntry) string { return e.Message },
}

// parseLogFormat reads the named fields of Ruby's format: %{line}, %-20{check}, %<check>s and %<line>03d.
func parseLogFormat(text string) (logFormat, error) {
	const width = `([-0]?\d{0,3})`
	directive := regexp.MustCompile(`%%|%` + width + `(?:\{(\w+)\}|<(\w+)>` + width + `[sdi])|%`)
	var result logFormat
	var err error
	result.format = directive.ReplaceAllStringFunc(text, func(written string) string {
		parts := directive.FindStringSubmatch(written)
		name := parts[2] + parts[3]
		switch {
		case name == "":
			return "%%"
		case logFields[name] == nil:
			err = fmt.Errorf("the log format has the unknown field %s", name)
		}
		result.fields = append(result.fields, logFields[name])
		return "%" + cmp.Or(parts[1], parts[4]) + "s"
	})
	return result, err
}

func (f logFormat) apply(entry styleEntry) string {
	values := make([]any, len(f.fields))
	for i, field := range f.fields {
		values[i] = field(entry)
	}
	return fmt.Sprintf(f.format, values...)
}
