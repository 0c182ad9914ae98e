package restype

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

func fileType() *Type {
	all := attributes{
		"backup": parameter(holds("be a string or a Boolean", func(v value.Value) bool {
			return v.Kind() == value.KindString || v.Kind() == value.KindBool
		})),
		"content": property(holds("be a string", func(v value.Value) bool {
			return v.Kind() == value.KindString || catalog.IsBinary(v)
		})),
		"ensure": property(spelled("be file, directory, link, present or absent", isNotEmpty)),
		"group":  property(holds("name a group", func(v value.Value) bool { return v != value.False && !value.Eql(v, value.Empty) })),
		"ignore": parameter(holds("be a string or an array", func(v value.Value) bool {
			return v.Kind() == value.KindString || v.Kind() == value.KindArray || v == value.False
		})),
		"links":                   parameter(oneOf("follow manage")),
		"max_files":               parameter(spelled("be a whole number", func(n string) bool { return n == "-1" || isDigits(n) })),
		"mode":                    property(checkMode()),
		"recurse":                 parameter(oneOf("true false remote")),
		"recurselimit":            parameter(spelled("be a whole number", isDigits)),
		"selinux_ignore_defaults": trueOrFalse(),
		"source":                  property(checkSource()),
		"source_permissions":      parameter(oneOf("use use_when_creating ignore")),
		"sourceselect":            parameter(oneOf("first all")),
		"target":                  property(spelled("be a path", isNotEmpty)),
	}.and("path staging_location", parameter(absolutePath())).
		and("force purge replace show_diff", boolean()).
		and("ctime mtime type", property(func(value.Value) string { return "be left out, as it is read-only" })).
		free("checksum checksum_value owner provider selrange selrole seltype seluser validate_cmd validate_replacement")
	t := describe(Type{
		Name:      "file",
		Namevars:  []string{"path"},
		Patterns:  parseFileTitle,
		IsName:    func(title string) bool { return title != "" && !strings.HasSuffix(title, "/") },
		AgentKey:  FilePath,
		Automatic: fileRelations,
	}, all, validateFile)
	alone := t.Validate
	t.Validate = func(r *catalog.Resource, c Catalog) *Refusal {
		if refusal := alone(r, c); refusal != nil {
			return refusal
		}
		return validateBucket(r, c)
	}
	return t
}

func validateBucket(r *catalog.Resource, c Catalog) *Refusal {
	name, ok := catalog.Text(r.Get("backup"))
	if !ok || name == "puppet" || name == "true" || name == "false" || strings.HasPrefix(name, ".") || !c.Lacks("Filebucket", name) {
		return nil
	}
	refusal := refuse("backup", "backup is %s, but the catalog has no such filebucket", brief(r.Get("backup")))
	refusal.Remedy = "declare the filebucket, or start the value with a dot to keep a copy beside the file"
	return refusal
}

func isNotEmpty(text string) bool { return text != "" }

func checkMode() check {
	symbolic := matches(`^[ugoa]*[-=+][-=+rstwxXugo]*(,[ugoa]*[-=+][-=+rstwxXugo]*)*$`)
	return func(v value.Value) string {
		mode, ok := catalog.Text(v)
		switch {
		case !ok:
			return "be a quoted string, such as '0644'"
		case isDigits(mode) && !strings.ContainsAny(mode, "89") && len(strings.TrimPrefix(mode, "0")) <= 4, symbolic(mode):
			return ""
		}
		return "be up to four octal digits or a symbolic mode, such as '0644' or 'u=rw,go=r'"
	}
}

func checkSource() check {
	return text("be an absolute path, or a puppet:///, file:/// or http(s):// URL", func(source string) bool {
		scheme, rest, _ := strings.Cut(source, ":")
		return IsAbsolute(source) ||
			slices.Contains([]string{"puppet", "file", "http", "https"}, strings.ToLower(scheme)) && strings.HasPrefix(rest, "/")
	})
}

// parseFileTitle drops trailing slashes, except the one of a root.
func parseFileTitle(title *value.String) ([]catalog.Param, bool) {
	end := len(strings.TrimRight(title.Text, "/"))
	if end < len(title.Text) {
		if end == 0 || end > 1 && title.Text[end-1] == ':' {
			end++
		}
		title = title.Slice(0, end)
	}
	return []catalog.Param{{Name: "path", Value: title}}, end > 0
}

// FilePath returns the path that a file resource manages, cleaned and with forward slashes.
func FilePath(r *catalog.Resource) (string, bool) {
	name := r.Title
	ok := true
	if written := r.Get("path"); written != nil {
		name, ok = catalog.Text(written)
	}
	if hasDrive(name) {
		return name[:2] + path.Clean(strings.ReplaceAll(name[2:], `\`, "/")), ok
	}
	return path.Clean(name), ok
}

// parentOf returns the directory that holds a clean absolute path, or "" for a root.
func parentOf(name string) string {
	switch slash := strings.LastIndexByte(name, '/'); {
	case slash < 0 || slash == len(name)-1:
		return ""
	case slash == 0 || slash == 2 && hasDrive(name):
		return name[:slash+1]
	default:
		return name[:slash]
	}
}

// LinkTarget returns where a file resource points, or nil. An ensure that is no keyword is a target too.
func LinkTarget(r *catalog.Resource) value.Value {
	if target := first(r.Get("target")); target != nil {
		return target
	}
	ensure := first(r.Get("ensure"))
	switch catalog.Word(ensure) {
	case "", "file", "directory", "present", "absent", "link", "false":
		return nil
	}
	return ensure
}

func fileRelations(found []Relation, r *catalog.Resource, c Catalog) []Relation {
	if name, ok := FilePath(r); ok {
		for dir := parentOf(name); dir != ""; dir = parentOf(dir) {
			if c.Find("File", dir) != nil {
				found = append(found, Relation{Require, "File", dir})
				break
			}
		}
	}
	found = requiring(found, "File", LinkTarget(r))
	found = requiringName(found, "User", first(r.Get("owner")))
	return requiringName(found, "Group", first(r.Get("group")))
}

func validateFile(r *catalog.Resource) *Refusal {
	var given []string
	if isSet(r, "content") {
		given = append(given, "content")
	}
	if _, isList := r.Get("source").(*value.Array); isList || isSet(r, "source") {
		given = append(given, "source")
	}
	if target := LinkTarget(r); target != nil && target != value.False && settled(target) {
		given = append(given, "target")
	}
	checksum := r.Text("checksum")
	switch {
	case len(given) > 1 && r.Get(given[1]) == nil:
		refusal := refuse("ensure", "ensure is %s, which makes it a link to that path, and a link cannot have %s",
			brief(r.Get("ensure")), given[0])
		refusal.Remedy = "set ensure to file, directory, present or absent"
		return refusal
	case len(given) > 1:
		refusal := refuse(given[1], "it has both %s and %s", given[0], given[1])
		refusal.Remedy = "keep only one of content, source and target"
		return refusal
	case r.Text("recurse") == "remote" && r.Get("source") == nil:
		return refuse("recurse", "recurse is remote, but there is no source")
	case checksum == "none" && isSet(r, "source"):
		return refuse("checksum", "checksum is none, which cannot go with a source")
	case (checksum == "none" || checksum == "ctime" || checksum == "mtime") && isSet(r, "content"):
		return refuse("checksum", "checksum is %s, which cannot go with content", checksum)
	case checksum != "" && hexDigitsOfChecksum[checksum] == 0 && isSet(r, "content"):
		return refuse("checksum", "checksum is %s, but it must be a digest such as sha256 or md5", brief(r.Get("checksum")))
	}
	return validateChecksumValue(r)
}

var hexDigitsOfChecksum = map[string]int{
	"md5": 32, "md5lite": 32, "sha1": 40, "sha1lite": 40, "sha224": 56, "sha256": 64, "sha256lite": 64, "sha384": 96, "sha512": 128,
}

// validateChecksumValue is silent without a checksum, whose default is a setting of the agent.
func validateChecksumValue(r *catalog.Resource) *Refusal {
	sum, ok := catalog.Text(r.Get("checksum_value"))
	if !ok {
		return nil
	}
	digits := hexDigitsOfChecksum[r.Text("checksum")]
	if digits == 0 || len(sum) == digits && strings.Trim(sum, "0123456789abcdefABCDEF") == "" {
		return nil
	}
	return refuse("checksum_value", "checksum_value is not %d hexadecimal digits, as %s needs", digits, r.Text("checksum"))
}
