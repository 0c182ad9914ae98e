package diff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/fileserver"
)

// A recursive source can be a whole application. Past this many files, the rest are only counted.
const mostFilesShown = 50

// servedAttributes compares what the sources of a resource yield, and says which parameters that covers. It
// is no change when another URL gives the same bytes.
func (c *comparison) servedAttributes(old, current *managed) (attributes []Attribute, sourceSettled, contentSettled bool) {
	if old.Get("source") == nil && current.Get("source") == nil {
		return nil, false, false
	}
	was := c.before.Files.Fetch(trace.Untracked, c.before.Catalog.Node, old.Resource)
	is := c.after.Files.Fetch(trace.Untracked, c.after.Catalog.Node, current.Resource)
	var rest []string
	for from, to := range pairFiles(was.Files, is.Files) {
		if c.sameFile(from, to) {
			continue
		}
		contentSettled = contentSettled || cmp.Or(to, from).Name == ""
		if c.onlyMoves(old, current, from, to) {
			continue
		}
		if len(attributes) == mostFilesShown {
			rest = append(rest, cmp.Or(to, from).Path)
		} else {
			attributes = append(attributes, c.servedAttribute(old, current, from, to))
		}
	}
	if rest != nil {
		attributes = append(attributes, Attribute{Name: "content", Path: humanize.Count(len(rest), "more file"), Withheld: TooLong, Served: rest})
	}
	sameSource := sameValue(old.Get("source"), current.Get("source"))
	if was.Found != is.Found && sameSource {
		attributes = append(attributes, availability(old, current, was, is))
	}
	sameFallbacks := slices.EqualFunc(was.Foreign, is.Foreign, value.Eql)
	sourceSettled = attributes == nil && was.Found && is.Found && sameFallbacks && slices.Equal(hostsOf(old.Resource), hostsOf(current.Resource))
	return attributes, sourceSettled, contentSettled
}

// hostsOf returns the hosts that the puppet:// sources of a resource name. The agent asks those rather than its server.
func hostsOf(r *catalog.Resource) (hosts []string) {
	for _, item := range catalog.Items(r.Get("source")) {
		url, _ := catalog.Text(item)
		if address, served := strings.CutPrefix(url, "puppet://"); served && !strings.HasPrefix(address, "/") {
			host, _, _ := strings.Cut(address, "/")
			hosts = append(hosts, host)
		}
	}
	return sortedSet(hosts)
}

func fetchesFiles(r *catalog.Resource) bool {
	return slices.ContainsFunc(r.Params, func(param catalog.Param) bool { return param.Name == "source" || fileserver.Links(r, param) })
}

// linkedAttributes compares the served files that other parameters name on both sides. What they hold is
// withheld, as it is mostly keys.
func (c *comparison) linkedAttributes(old, current *managed) (attributes []Attribute) {
	for _, param := range current.Params {
		if !fileserver.Links(current.Resource, param) || !sameValue(old.Get(param.Name), param.Value) {
			continue
		}
		was := c.before.Files.Follow(trace.Untracked, c.before.Catalog.Node, param.Value)
		is := c.after.Files.Follow(trace.Untracked, c.after.Catalog.Node, param.Value)
		if file := cmp.Or(is, was); file != nil && !c.sameFile(was, is) {
			attributes = append(attributes, Attribute{Name: param.Name, Withheld: Secret, Served: []string{file.Path}, Places: placeOf(param.Name, old, current)})
		}
	}
	return attributes
}

// availability tells of a source that the server has gained or lost, though the resource is the same.
func availability(old, current *managed, was, is fileserver.Content) Attribute {
	state := func(content fileserver.Content) string {
		source := value.Inspect(current.Get("source"))
		if content.Found {
			return source
		}
		return source + " (not on the server)"
	}
	return Attribute{Name: "source", Old: state(was), New: state(is), Places: placeOf("source", old, current)}
}

// pairFiles yields the files of two sorted lists by name, with nil for a side that lacks one.
func pairFiles(old, current []fileserver.File) func(yield func(old, current *fileserver.File) bool) {
	return func(yield func(old, current *fileserver.File) bool) {
		for more := true; more && len(old)+len(current) > 0; {
			switch {
			case len(current) == 0 || len(old) > 0 && old[0].Name < current[0].Name:
				more = yield(&old[0], nil)
				old = old[1:]
			case len(old) == 0 || current[0].Name < old[0].Name:
				more = yield(nil, &current[0])
				current = current[1:]
			default:
				more = yield(&old[0], &current[0])
				old = old[1:]
				current = current[1:]
			}
		}
	}
}

// sameFile takes a file that cannot be read to differ, unless it is known not to have been edited.
func (c *comparison) sameFile(old, current *fileserver.File) bool {
	if old == nil || current == nil {
		return false
	}
	if old.Link != "" || current.Link != "" {
		return old.Link == current.Link
	}
	if old.Path == current.Path && c.Edited != nil && !c.Edited(old.Path) {
		return true
	}
	was, errBefore := c.before.Files.Read(*old)
	is, errAfter := c.after.Files.Read(*current)
	if errBefore != nil && errAfter != nil {
		return identityOf(errBefore) != "" && identityOf(errBefore) == identityOf(errAfter)
	}
	return errBefore == nil && errAfter == nil && was == is
}

// identityOf returns what stands for the content of a file that a git filter keeps from being read, or "".
func identityOf(err error) string {
	if filtered, ok := errors.AsType[*files.FilteredError](err); ok {
		return filtered.Filter + " " + filtered.Identity
	}
	return ""
}

// onlyMoves reports whether the same text goes from a served file into the content parameter, or back.
func (c *comparison) onlyMoves(old, current *managed, from, to *fileserver.File) bool {
	switch {
	case from == nil && to.Name == "" && old.Get("content") != nil:
		return sameValue(old.Get("content"), read(c.after, *to))
	case to == nil && from.Name == "" && current.Get("content") != nil:
		return sameValue(current.Get("content"), read(c.before, *from))
	}
	return false
}

func (c *comparison) servedAttribute(old, current *managed, from, to *fileserver.File) Attribute {
	var paths []string
	content := func(side *Side, m *managed, file *fileserver.File) value.Value {
		if file != nil {
			paths = append(paths, file.Path)
			return m.Guard("content", read(side, *file))
		}
		if cmp.Or(to, from).Name == "" {
			return m.guarded("content")
		}
		return nil
	}
	is := content(c.after, current, to)
	was := content(c.before, old, from)
	attribute := c.show("content", was, is, old.HidesContent() || current.HidesContent())
	attribute.Path = cmp.Or(to, from).Name
	attribute.Served = slices.Compact(paths)
	attribute.Places = placeOf("source", old, current)
	attribute.Dropped = to == nil && attribute.Path != ""
	return attribute
}

func read(side *Side, file fileserver.File) value.Value {
	if file.Link != "" {
		return value.Str("(a symlink to " + file.Link + ")")
	}
	text, err := side.Files.Read(file)
	if err != nil {
		return value.NewUnknown(&value.Cause{What: "file " + file.Path, Why: err.Error()}, "read", value.Str(cmp.Or(identityOf(err), file.Path)))
	}
	return value.Str(text)
}

// piece is one fragment of a concat target.
type piece struct {
	fragment *catalog.Resource
	content  value.Value
	// path is the served file that the content comes from, if it does.
	path string
}

// assembled returns the files that the concat targets build. One in a structured format, which the agent
// merges rather than joins, is shown as its fragments one below the other.
func assembled(side *Side) (all []*managed) {
	for _, concat := range side.concats() {
		all = append(all, assemble(side, concat))
	}
	return all
}

func assemble(side *Side, concat catalog.Concat) *managed {
	file := asManaged(concat.Target)
	m := &managed{Resource: file, declared: concat.Target}
	endLines := catalog.IsTrue(file.Get("ensure_newline")) || cmp.Or(file.Text("format"), "plain") != "plain"
	var content value.Builder
	for _, fragment := range concat.Fragments {
		p := newPiece(side, fragment)
		content.Write(p.content)
		if text, known := catalog.Text(p.content); endLines && (!known || !strings.HasSuffix(text, "\n")) {
			content.WriteText("\n")
		}
		m.pieces = append(m.pieces, p)
	}
	file.Params = append(slices.Clip(file.Params), catalog.Param{Name: "content", Value: content.Value(), Pos: file.Pos})
	// The target takes the mark of any fragment. Marking its content would hide all the plain fragments too.
	if slices.ContainsFunc(concat.Fragments, func(r *catalog.Resource) bool { return isSensitive(r.Get("content")) }) {
		m.sensitive = true
	}
	return m
}

func newPiece(side *Side, fragment *catalog.Resource) piece {
	p := piece{fragment: fragment, content: catalog.Unwrap(fragment.Get("content"))}
	if p.content != nil && p.content.Kind() == value.KindDeferred {
		p.content = deferredAsText(p.content)
	}
	if p.content != nil {
		return p
	}
	source := side.Files.Fetch(trace.Untracked, side.Catalog.Node, fragment)
	if source.Found && !source.IsDir && source.Foreign == nil && hostsOf(fragment) == nil {
		p.content = read(side, source.Files[0])
		p.path = source.Files[0].Path
	} else {
		inputs := catalog.Items(fragment.Get("source"))
		cause := &value.Cause{What: "source " + value.Display(value.NewArray(inputs...)), Why: "it is not available"}
		for _, file := range source.Files {
			inputs = append(inputs, read(side, file))
			p.path = file.Path
		}
		p.content = value.NewUnknown(cause, "source", inputs...)
	}
	return p
}

// deferredAsText writes a call that the agent makes, for the content of a concat target. The text masks Sensitive
// arguments, so a secret span after it stands for them, and makes the content differ when they do.
func deferredAsText(call value.Value) value.Value {
	var text value.Builder
	text.Write(call)
	if value.HasSecret(call) {
		text.Write(value.SecretStr(fmt.Sprintf("%x", value.DigestOf("arguments", call))))
	}
	return text.Value()
}

// differingPieces returns where the fragments are that came, went, moved or changed.
func differingPieces(old, current []piece) (places []*catalog.Pos, paths []string) {
	note := func(p piece) {
		if pos := authorOf(p.fragment); pos != nil {
			places = append(places, pos)
		}
		if p.path != "" {
			paths = append(paths, p.path)
		}
	}
	byTitle := make(map[string]piece, len(old))
	for _, p := range old {
		byTitle[p.fragment.Title] = p
	}
	for _, p := range current {
		was, ok := byTitle[p.fragment.Title]
		delete(byTitle, p.fragment.Title)
		if !ok || !sameValue(was.content, p.content) || !sameValue(was.fragment.Get("order"), p.fragment.Get("order")) {
			note(p)
		}
	}
	for _, p := range old {
		if _, left := byTitle[p.fragment.Title]; left {
			note(p)
		}
	}
	return places, paths
}

// authorOf skips the define that wraps every fragment, whose own lines explain nothing.
func authorOf(fragment *catalog.Resource) *catalog.Pos {
	if fragment.Parent != nil && fragment.Parent.Type == "Concat::Fragment" {
		fragment = fragment.Parent
	}
	if content := fragment.Param("content"); content != nil && content.Pos != nil {
		return content.Pos
	}
	return fragment.Pos
}
