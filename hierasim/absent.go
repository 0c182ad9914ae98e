package hierasim

// Absent data is data that the server has and this machine lacks: a datadir outside the repo, a file that git
// ignores or stores through a filter, a backend that cannot run. All of it is treated alike, in one of two ways.
//
// Without Options.AbsentKeys nothing is known of its keys. To make every lookup unknown would be of no use, so
// the source is taken to lack a key, and Session.AbsentData reports that guess. A key is unknown only where the
// repo shows that it expects one: it is required, interpolated or named in lookup_options, and no file has it.
//
// With Options.AbsentKeys there is no guess. The source may have a listed key, and has no other.
//
// For example, with /srv/private above a common.yaml that has "port: 80":
//
//	AbsentKeys    port                    password              AbsentData
//	nil           80                      unknown if required   /srv/private
//	[password]    80                      unknown               none
//	[port]        unknown, 80 or other    not found             none

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// absence describes one source of absent data. It is immutable.
type absence struct {
	// what names the source and why says what keeps it from being read. supply, if not empty, says how to provide it.
	what, why, supply string
	// flag, if not empty, is the flag that provides it.
	flag string
	// origin covers all that is known of the source here, so two sources with one origin give the same answers.
	origin value.Digest
	// inRepo says that the content is in the repo in a form that cannot be read, so a change can edit it.
	inRepo bool
	// module is the module whose hierarchy has the source, or "".
	module string
}

var unreadData = &absence{what: "the site's data", why: "no hiera.yaml here reads that", supply: "name the server's with --global-hiera", flag: "--global-hiera FILE"}

func (a *absence) remedy(otherwise string) string {
	if a.supply == "" {
		return otherwise
	}
	return a.supply + ", or " + otherwise
}

// unknown returns the value that the source has for a top-level key.
func (a *absence) unknown(root *Key) *value.Unknown {
	cause := &value.Cause{
		Source:  value.Outside,
		What:    "key " + root.name,
		Why:     "it may come from " + a.what + ", and " + a.why,
		Remedy:  a.remedy("give " + root.name + " a value under stubs.keys in the settings"),
		Setting: value.Setting{Section: "stubs.keys", Key: root.name, Value: "VALUE"},
		Flag:    a.flag,
	}
	return value.NewUnknown(cause, "absent key", &value.Unknown{Origin: a.origin, Cause: cause}, value.Str(root.name))
}

// absentSource returns a location of a level that cannot be read. content stands for its content, or is empty.
func (l *filledLevel) absentSource(name string, a absence, content string) *source {
	a.origin = value.DigestOf("absent source", value.Str(name), value.Str(l.Function), l.options, value.Str(content))
	a.inRepo = content != ""
	a.module = l.module
	return &source{path: name, state: absent, absence: &a}
}

// unrunnable returns a location whose function cannot run here.
func (l *filledLevel) unrunnable(name, why, content string) *source {
	return l.absentSource(name, absence{what: "Hiera backend " + l.Function, why: "it cannot run here: " + why}, content)
}

// filteredSource returns a file that git stores in another form than the server reads.
func (f *filler) filteredSource(l *filledLevel, filtered *files.FilteredError) *source {
	// No key of the file can be compared, so any edit of it must reach the node.
	_, _ = f.data.tree.Read(f.reads, trace.Bytes, filtered.Path)
	a := absence{what: "Hiera data in " + filtered.Path, why: "it is " + filtered.Error()}
	return l.absentSource(filtered.Path, a, filtered.Filter+" "+filtered.Identity)
}

// outsideSource returns a file or a glob that leads out of the repo. It names the outermost folder that does so,
// as the server spells it, since that is what --path-map takes.
func (f *filler) outsideSource(l *filledLevel, name string) *source {
	folder, _ := splitStatic(name)
	if _, below := files.Below(name, l.datadir); below && f.data.isOutside(f.reads, l.datadir) {
		folder = l.datadir
	}
	// The errors of Resolve only repeat that the path is outside.
	target, _ := f.data.tree.Resolve(f.reads, name)
	if f.data.isOutside(f.reads, folder) {
		folder, _ = f.data.tree.Resolve(f.reads, folder)
	} else {
		folder = path.Dir(target) // the file itself is a symlink
	}
	return l.absentSource(target, notInRepo(folder), "")
}

func notInRepo(folder string) absence {
	return absence{
		what: "Hiera data in " + folder, why: "it is not in the repo",
		supply: "map " + folder + " to a local folder", flag: "--path-map " + folder + "=FOLDER",
	}
}

func (d *Data) isOutside(reads *trace.Set, name string) bool {
	_, err := d.tree.Stat(reads, name)
	return errors.Is(err, files.ErrOutside)
}

// withheldSource returns a missing file, or a glob, as absent data if the repo lacks it on purpose, and otherwise nil.
func (f *filler) withheldSource(l *filledLevel, name string, location Template) *source {
	if l.isPrivate() && !f.data.tree.IsDir(f.reads, l.datadir) {
		return l.absentSource(name, notInRepo(l.datadir), "")
	}
	missing := f.data.withheld(f.reads, name, location.Text)
	if missing == "" {
		return nil
	}
	return l.absentSource(name, keptOut(missing), "")
}

func keptOut(name string) absence {
	return absence{what: "Hiera data in " + name, why: "it is kept out of the repo", supply: "put a copy there"}
}

// withheldMatches returns the missing files that a glob would find and that a .gitignore names in full.
func (d *Data) withheldMatches(reads *trace.Set, pattern string) []string {
	return cached(&d.withheldGlobs, reads, pattern, func(reads *trace.Set) (matches []string) {
		dir, rest := splitStatic(pattern)
		if !files.InRepo(dir) {
			return nil
		}
		for _, name := range d.tree.WithheldNames(reads, dir) {
			if doublestar.MatchUnvalidated(rest, name) {
				matches = append(matches, path.Join(dir, name))
			}
		}
		return matches
	})
}

type withheldKey struct{ name, location string }

// withheld returns the missing part of a path if git ignores that, or if it is a folder that the location, and not
// a variable in it, gives a name such as private. Otherwise it returns "".
func (d *Data) withheld(reads *trace.Set, name, location string) string {
	if !files.InRepo(name) {
		return ""
	}
	return cached(&d.withheldPaths, reads, withheldKey{name, location}, func(reads *trace.Set) string {
		var probed trace.Set
		missing := d.tree.FirstMissing(&probed, name)
		folder := path.Base(missing)
		isPrivate := soundsPrivate(folder) && strings.Contains(location, folder+"/")
		if !isPrivate && !d.tree.Withheld(&probed, name) {
			missing = ""
		}
		// For a file that is simply missing it does not matter which of its folders exist. To record
		// them would make the first file in nodes/ reach all the other nodes.
		foldersMatter := missing != "" || soundsPrivate(location)
		inputs := d.tree.Inputs().Inputs()
		for _, id := range probed.IDs() {
			if foldersMatter || inputs[id].Kind != trace.Exists {
				reads.Add(id)
			}
		}
		return missing
	})
}

// isPrivate tells a datadir that the repo lacks on purpose from one that was misspelt or deleted,
// which has to fail the nodes.
func (l *Level) isPrivate() bool {
	return soundsPrivate(l.Datadir.Text) && !strings.Contains(l.Datadir.Text, "%{")
}

func soundsPrivate(name string) bool {
	return slices.ContainsFunc([]string{"private", "secret", "secure", "vault"}, func(word string) bool { return strings.Contains(name, word) })
}

// inAbsent answers for a source of which no key can be seen.
func (q *query) inAbsent(a *absence) found {
	q.explanation.setOutcome(NotHere)
	q.assumeSameContent(a)
	switch listed := q.data.absentKeys; {
	case q.isForOptions() && (listed == nil || listed.anyOptions):
		q.optionDoubts.unlisted = append(q.optionDoubts.unlisted, a)
	case q.isForOptions():
		q.optionDoubts.possible = append(q.optionDoubts.possible, possibleOptions{listed.options, a.unknown})
	case listed == nil:
		q.passOver(a)
	case listed.keys[q.key.root.name]:
		return q.listedKey(a)
	}
	return found{}
}

// listedKey returns the answer of a source for a key in Options.AbsentKeys. Its value may be a null, and
// depends on all that the list says it interpolates.
func (q *query) listedKey(a *absence) found {
	q.mayBeNull = true
	operands := []value.Value{a.unknown(q.key.root)}
	in := interpolator{query: q, functions: true}
	for _, token := range q.data.absentKeys.tokens[q.key.root.name] {
		// The token may be in the data of other nodes only, so its failure here is one more possible value.
		v, _ := in.text(value.Str(token))
		operands = append(operands, v)
	}
	return found{value: value.Derive("interpolate", operands...), unsure: true}
}

// inUnrunnable answers for a backend that cannot run, where its options or its file may show which keys it has.
func (q *query) inUnrunnable(level *filledLevel, b *Backend) found {
	covers, confined := confinedTo(level.options, q.key.root.name)
	if !confined && b.text == nil {
		return q.inAbsent(b.absence)
	}
	q.explanation.setOutcome(NotHere)
	switch {
	case confined && !covers, b.text != nil && !strings.Contains(*b.text, q.key.root.name):
		return found{}
	case q.isForOptions():
		return q.inAbsent(b.absence)
	}
	q.mayBeNull = true
	return found{value: b.absence.unknown(q.key.root), unsure: true}
}

// giveUp makes a backend absent data for the rest of the compile.
func (q *query) giveUp(b *Backend, level *filledLevel, src *source, why string) {
	content := ""
	if level.Locator != NoLocation && level.Locator != URIs {
		blob, err := q.data.tree.Read(q.reads, trace.Bytes, src.path)
		if filtered, ok := errors.AsType[*files.FilteredError](err); ok {
			content = filtered.Identity
		} else if err == nil {
			content = blob.Text
			if isPlainText(blob.Text) {
				b.text = &blob.Text
			}
		}
	}
	b.absence = level.unrunnable(src.path, why, content).absence
}

// isPlainText tells a file whose keys can be seen from one that is encrypted as a whole.
func isPlainText(text string) bool {
	return !strings.Contains(text, "\x00") && !strings.HasPrefix(text, "-----BEGIN ") && !strings.HasPrefix(text, "$ANSIBLE_VAULT")
}

// confinedTo reads the option confine_to_keys, by which the backends for Vault and its like are limited to some keys.
func confinedTo(options *value.Hash, key string) (covers, confined bool) {
	patterns, ok := options.Field("confine_to_keys").(*value.Array)
	if !ok {
		return false, false
	}
	return slices.ContainsFunc(patterns.Items, func(source value.Value) bool {
		pattern, err := regex.Compile(value.Display(source), 0)
		if err != nil {
			return true
		}
		matches, err := pattern.Match(key)
		return matches || err != nil
	}), true
}

// passOver notes the guess that a source makes no difference to a lookup.
func (s *Session) passOver(a *absence) {
	if !slices.ContainsFunc(s.passed, func(other *absence) bool { return other.origin == a.origin }) {
		s.passed = append(s.passed, a)
	}
}

// passOverView does for a layer what a lookup that finds nothing would do, without the visit to each source.
func (s *Session) passOverView(st *state) {
	if st.passedOver || s.data.absentKeys != nil {
		return
	}
	st.passedOver = true
	if st.config == nil && st.owner == s.data.global && s.data.options.Unread {
		s.passOver(unreadData)
	}
	if st.view != nil {
		for _, a := range st.view.absent {
			s.passOver(a)
		}
	}
}

// assumeSameContent makes an edit of an unreadable file visible, whichever keys it has: it may no longer load.
func (s *Session) assumeSameContent(a *absence) {
	if a.inRepo {
		s.assume(a.origin, func() *value.Cause {
			return &value.Cause{Source: value.Outside, What: a.what, Why: a.why, Remedy: "review the edit of that file where it can be read"}
		})
	}
}

// Required is for a key that Lookup did not find, and without which the compile fails. It returns an
// unknown value if absent data could have the key on the server, and nil otherwise.
func (s *Session) Required(key *Key) value.Value {
	if s.data.absentKeys != nil {
		return nil
	}
	var possible []value.Value
	for _, a := range s.passed {
		if a.module == "" || inModule(key.root.name, a.module) {
			possible = append(possible, a.unknown(key.root))
		}
	}
	if possible == nil {
		return nil
	}
	v, _ := Dig(value.Derive("first", possible...), key.segments) // digging into an unknown cannot fail
	return v
}

// AbsentData lists the absent sources that could have changed the answer of some lookup so far, by holding
// its key or its lookup_options, and that were taken not to.
func (s *Session) AbsentData() (causes []*value.Cause) {
	otherwise := "list its keys under absent_keys in the settings, as puppet-impact keys does"
	if s.data.absentKeys != nil {
		otherwise = "replace lookup_options under absent_keys in the settings by lookup_options.KEY for each entry"
	}
	for _, a := range s.passed {
		if !slices.ContainsFunc(causes, func(cause *value.Cause) bool { return cause.What == a.what }) {
			causes = append(causes, &value.Cause{
				Source: value.Outside, What: a.what, Why: a.why, Remedy: a.remedy(otherwise),
				Setting: value.Setting{Key: "absent_keys", Value: "[KEYS]"}, Flag: a.flag,
			})
		}
	}
	return causes
}
