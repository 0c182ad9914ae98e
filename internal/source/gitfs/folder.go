package gitfs

import (
	"bytes"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/format/gitattributes"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"puppet-impact/internal/base/files"
)

// folder is a directory of the working tree, with the ignore patterns and attributes that hold in it.
type folder struct {
	path       string
	local      string
	elements   []string
	ignored    bool
	patterns   []gitignore.Pattern
	attributes []gitattributes.MatchAttribute
}

func (r *Repo) topFolder() folder {
	top := folder{path: ".", local: r.Dir}
	top.addPatterns(r.config.excludesFile)
	top.addPatterns(filepath.Join(r.commonDir, "info", "exclude"))
	top.addAttributes(filepath.Join(r.commonDir, "info", "attributes"))
	return top
}

// withRules adds the rules of the folder's own files.
func (f folder) withRules(items []fs.DirEntry) folder {
	for _, item := range items {
		switch name := item.Name(); {
		case !item.Type().IsRegular():
		case name == ".gitignore":
			f.addPatterns(filepath.Join(f.local, name))
		case name == ".gitattributes":
			f.addAttributes(filepath.Join(f.local, name))
		}
	}
	return f
}

func (f folder) enter(item fs.DirEntry) folder {
	f.ignored = f.ignores(item)
	f.path, f.local, f.elements = path.Join(f.path, item.Name()), filepath.Join(f.local, item.Name()), f.elementsOf(item.Name())
	return f
}

func (f folder) elementsOf(name string) []string { return append(slices.Clip(f.elements), name) }

func (f folder) ignores(item fs.DirEntry) bool {
	return f.ignored || gitignore.NewMatcher(f.patterns).Match(f.elementsOf(item.Name()), item.IsDir())
}

func (f *folder) addPatterns(file string) {
	f.patterns = slices.Clip(f.patterns)
	for _, line := range ruleLines(file) {
		f.patterns = append(f.patterns, gitignore.ParsePattern(line, f.elements))
	}
}

func (f *folder) addAttributes(file string) {
	f.attributes = slices.Clip(f.attributes)
	for _, line := range ruleLines(file) {
		if rule, err := gitattributes.ParseAttributesLine(line, f.elements, false); err == nil && rule.Pattern != nil {
			f.attributes = append(f.attributes, rule)
		}
	}
}

// ruleLines returns nothing for a file that cannot be read, which git too only warns of.
func ruleLines(file string) []string {
	text, _ := readOptional(file)
	return files.RuleLines(text)
}

// conversion is when git turns a file's CRLF into LF as it stores it.
type conversion uint8

const (
	never conversion = iota
	ifText
	always
)

func (f folder) conversionOf(name string, autoCRLF bool) conversion {
	var text gitattributes.Attribute
	hasEOL := false
	for _, rule := range f.attributes {
		if !rule.Pattern.Match(f.elementsOf(name)) {
			continue
		}
		for _, attribute := range rule.Attributes {
			switch attribute.Name() {
			case "text", "binary":
				text = attribute
			case "eol":
				hasEOL = attribute.IsValueSet()
			}
		}
	}
	switch specified := text != nil && !text.IsUnspecified(); {
	case specified && (text.IsUnset() || text.Name() == "binary"):
		return never
	case specified && text.IsSet(), !specified && hasEOL:
		return always
	case specified, autoCRLF:
		return ifText
	}
	return never
}

// withStoredLineEnds returns the content of a local file as git would store it, and so as a server gets it.
func (r *Repo) withStoredLineEnds(dir folder, file *entry, record *index.Entry) func() ([]byte, error) {
	read := file.content
	crlf := []byte("\r\n")
	// Git leaves the line ends of a file alone if it was committed with CRLF.
	storedWithCRLF := func() bool {
		if record == nil || record.IntentToAdd || !record.Mode.IsFile() {
			return false
		}
		stored, _ := r.objects.blob(record.Hash)
		return bytes.Contains(stored, crlf)
	}
	return func() ([]byte, error) {
		data, err := read()
		if !bytes.Contains(data, crlf) {
			return data, err
		}
		converted := bytes.ReplaceAll(data, crlf, crlf[1:])
		when := dir.conversionOf(file.name, r.config.autoCRLF)
		if when == always || when == ifText && !bytes.ContainsAny(converted, "\x00\r") && !storedWithCRLF() {
			return converted, err
		}
		return data, err
	}
}
