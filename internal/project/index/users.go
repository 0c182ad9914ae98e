package index

import (
	"path"
	"slices"
	"strings"

	"cmp"

	"puppet-impact/internal/base/trace"
)

// Users returns the references to a name, in the repo's own code and data, sorted by file. What they name need not
// exist. Computed names that fit are among them, but open references are not, since they fit everything. For a key, the
// class whose parameter it is counts even if it is other people's code.
func (ix *Index) Users(kind Kind, name string) []Reference {
	return ix.users.get(definitionKey{kind, name}, func() (found []Reference) {
		if ix.userSearches.Add(1) > maxSearches {
			found = ix.byName().users(ix, kind, name)
		} else {
			found = ix.UsersAmong(ix.searchedFor(kind), kind, name)
		}
		if end := strings.LastIndex(name, "::"); kind == Key && end > 0 {
			if class := ix.ClassOrDefine(name[:end]); class != nil && !ix.IsOwn(class.File) {
				found = append(found, ix.usersIn(class.File, kind, name)...)
			}
		}
		slices.SortStableFunc(found, func(a, b Reference) int {
			return cmp.Or(strings.Compare(a.In.File, b.In.File), a.Span.Start-b.Span.Start)
		})
		return found
	})
}

// maxSearches is the number of names after which one table of everything is cheaper than a search of the text for each.
// Both give the same answers.
const maxSearches = 20

// searchedFor returns the repo's own files that can refer to a kind of thing.
func (ix *Index) searchedFor(kind Kind) []string {
	found := slices.Clone(ix.OwnCode())
	if kind == Class || kind == Template || kind == File || kind == Key {
		for _, f := range ix.AllData() {
			found = append(found, f.Path)
		}
	}
	return found
}

// UsersAmong is Users for the given files only.
func (ix *Index) UsersAmong(files []string, kind Kind, name string) []Reference {
	search := ix.newTextSearch(kind, name)
	return slices.Concat(Parallel(files, func(file string) []Reference {
		if !search.mayName(file, ix.LowerText(file)) {
			return nil
		}
		return ix.usersIn(file, kind, name)
	})...)
}

// referenceTable is all the references in the repo's own code and data.
type referenceTable struct {
	// written are those whose names are written out, by name.
	written map[string][]Reference
	// computed are the others that are not open, by kind.
	computed map[Kind][]Reference
}

func (ix *Index) tabulateReferences() *referenceTable {
	table := &referenceTable{written: map[string][]Reference{}, computed: map[Kind][]Reference{}}
	inFile := func(file string) (found []Reference) {
		for _, d := range ix.Definitions(file) {
			found = append(found, ix.References(d)...)
		}
		return found
	}
	for _, references := range Parallel(ix.searchedFor(Key), inFile) {
		for _, r := range references {
			if !r.Name.IsDynamic() {
				table.written[r.Name.Prefix()] = append(table.written[r.Name.Prefix()], r)
			} else if r.ViaKey == "" && !r.IsOpen() {
				table.computed[r.Kind] = append(table.computed[r.Kind], r)
			}
		}
	}
	return table
}

func (t *referenceTable) users(ix *Index, kind Kind, name string) []Reference {
	candidates := slices.Concat(t.written[name], t.computed[kind])
	if short, ok := strings.CutSuffix(name, ".epp"); ok && kind == Template {
		candidates = append(candidates, t.written[short]...)
	}
	for dir := path.Dir(name); kind == File && dir != "." && dir != "/"; dir = path.Dir(dir) {
		candidates = append(candidates, t.written[dir]...)
	}
	search := ix.newTextSearch(kind, name)
	return Filter(candidates, func(r Reference) bool {
		return r.Names(kind, name) && search.mayName(r.In.File, ix.LowerText(r.In.File))
	})
}

// Referrers returns the references to a top-level key in the values of other keys, such as "%{lookup('key')}".
func (ix *Index) Referrers(key string) (found []Reference) {
	return ix.referrers.get(key, func() []Reference {
		data := ix.AllData()
		if module := ix.Env.Module(trace.Untracked, strings.Split(key, "::")[0]); module != nil && !ix.IsOwn(module.Path) {
			data = slices.Concat(data, ix.ModuleData(module.Name))
		}
		for _, f := range data {
			if text := ix.Text(f.Path); strings.Contains(text, key) && strings.Contains(text, "%{") {
				found = append(found, ix.usersIn(f.Path, Key, key)...)
			}
		}
		return found
	})
}

func (ix *Index) usersIn(file string, kind Kind, name string) (found []Reference) {
	for _, d := range ix.Definitions(file) {
		for _, r := range ix.References(d) {
			if r.Names(kind, name) && r.ViaKey == "" && !r.IsOpen() {
				found = append(found, r)
			}
		}
	}
	return found
}

// Reachers returns the definitions from which one can be reached by name, nearest first: the classes that include it, the
// keys that list it, the roles and node blocks above those, and so on. The definition itself is not among them.
func (ix *Index) Reachers(kind Kind, name string) (found []*Definition) {
	seen := map[*Definition]bool{}
	asked := []definitionKey{{kind, name}}
	for i := 0; i < len(asked); i++ {
		for _, r := range ix.Users(asked[i].kind, asked[i].name) {
			key := definitionKey{r.In.Kind, r.In.Name}
			if seen[r.In] || key == asked[0] || r.Use == Mentions && r.Kind == Class || r.Use == Spells && !ix.suppliesNames(r) {
				continue
			}
			seen[r.In] = true
			found = append(found, r.In)
			if key.kind != NodeBlock && key.kind != TopLevel && !slices.Contains(asked, key) {
				asked = append(asked, key)
			}
		}
	}
	return found
}

// suppliesNames reports whether a string in the data is likely to be taken for the name that it spells. A single word
// such as "nginx" is far more often a package or a user, so it counts only where code takes classes from its key.
func (ix *Index) suppliesNames(spelled Reference) bool {
	if spelled.Kind != Class || strings.Contains(spelled.Name.Prefix(), "::") {
		return true
	}
	return slices.ContainsFunc(ix.Users(Key, spelled.In.Name), func(lookup Reference) bool {
		return slices.ContainsFunc(ix.References(lookup.In), func(r Reference) bool {
			return r.Kind == Class && r.Use == Evaluates && (r.ViaKey == spelled.In.Name || r.IsOpen())
		})
	})
}

// OwnCode returns the repo's own manifests, templates and Ruby plugins, sorted.
func (ix *Index) OwnCode() []string { return ix.ownCode() }

func (ix *Index) findOwnCode() []string {
	return Filter(ix.AllFiles(), func(name string) bool {
		return ix.IsManifest(name) || ix.IsTemplate(name) || ix.IsPlugin(name) && !strings.Contains(name, "lib/facter/")
	})
}

// textSearch tells from a file's text whether it is worth parsing for references to one name.
//
// For the class profile::web::tls it accepts a file that has the whole name; or a start of it that is followed by a
// computed part or ends a string, as in "profile::web::${x}" or $base = 'profile::web'; or a computed part that more
// of a name follows, as in "${base}::tls".
type textSearch struct {
	name, module, separator string
	// certain is a file that is always parsed.
	certain string
}

func (ix *Index) newTextSearch(kind Kind, name string) *textSearch {
	s := &textSearch{name: strings.ToLower(name), separator: "::"}
	switch kind {
	case Template, File:
		s.separator = "/"
		s.name = strings.TrimSuffix(s.name, ".epp")
	case Key:
		// The class whose parameter it is does not spell it out.
		if end := strings.LastIndex(name, "::"); end > 0 && ix.ClassOrDefine(name[:end]) != nil {
			s.certain = ix.ClassOrDefine(name[:end]).File
		}
	case Library:
		s.name = path.Base(s.name)
	}
	s.module, _, _ = strings.Cut(s.name, s.separator)
	return s
}

func (s *textSearch) mayName(file, text string) bool {
	switch {
	case file == s.certain || strings.Contains(text, s.name):
		return true
	case s.separator == "::" && s.hasComputedStart(text):
		return true
	case strings.Contains(file, s.module) && (strings.Contains(text, "module_name") || strings.Contains(text, "${name}") || strings.Contains(text, "${title}")):
		return true
	}
	// A key such as "backup_${x}" need not have a separator, so only its first letters are certain to be written out.
	start := s.module[:min(len(s.module), 3)]
	for at := strings.Index(text, start); at >= 0 && start != ""; at = strings.Index(text, start) {
		if s.startsComputedName(text[at:]) {
			return true
		}
		text = text[at+len(start):]
	}
	return false
}

func (s *textSearch) hasComputedStart(text string) bool {
	ending := s.name[strings.LastIndexAny(s.name, ":_")+1:]
	return strings.Contains(text, "}::") || strings.Contains(text, ending+`"`) && strings.Contains(text, "$")
}

// startsComputedName reports whether text starts like the name, and goes on with a computed part or ends a string.
func (s *textSearch) startsComputedName(text string) bool {
	common := 0
	for common < len(text) && common < len(s.name) && text[common] == s.name[common] {
		common++
	}
	switch rest := text[common:]; {
	case strings.HasPrefix(rest, "$") || strings.HasPrefix(rest, "#{") || strings.HasPrefix(rest, "%{"):
		return true
	case common < len(s.module):
		return false
	default:
		// A URL in YAML needs no quotes, and may be that of a folder.
		return rest == "" || rest[0] == '\'' || rest[0] == '"' || s.separator == "/" && strings.ContainsRune(" \r\n,]}", rune(rest[0]))
	}
}
