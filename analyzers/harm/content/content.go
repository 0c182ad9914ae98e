// Package content holds the rules about the files that an agent would write: their syntax, and whether their reader will see them.
package content

import (
	"cmp"
	"path"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/harm/content/filesyntax"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/catalog/fileserver"
	"puppet-impact/internal/catalog/restype"
)

// Checks are the rules of this package.
var Checks = []*analyzers.Check{crlfScript, ignoredDropIn, malformed}

// written is one file that the agent would write.
type written struct {
	// resource is a File or a concat target.
	resource *catalog.Resource
	// path is where the file lies on the node, and below is the part of that under a recursive directory.
	path, below string
	// served is the file on the server that it is a copy of, or "".
	served string
	// text is the content of a file that is not served. It is "" if any of that is unknown, or if it has no format to check.
	text string
}

// shown names the file for people.
func (w written) shown() string {
	name := w.resource.ShownRef()
	if w.resource.Type == catalog.ConcatFile {
		name = "File[" + catalog.ConcatPath(w.resource).Masked() + "]"
	}
	if w.below != "" {
		return w.below + " in " + name
	}
	return name
}

// finding starts a finding on the attribute that gives the file its content.
func (w written) finding(pass *analyzers.Pass, node *analyzers.Node) analyzers.Finding {
	attribute := "content"
	if w.served != "" {
		attribute = "source"
	}
	return analyzers.Finding{At: pass.At(pass.BlameAttribute(node.Catalog, w.resource, attribute)), Key: w.served, Node: node}
}

// read returns the content, or "" if it cannot be had.
func (w written) read(repo *analyzers.Repo) string {
	if w.served != "" {
		return repo.Text(w.served)
	}
	return w.text
}

// servers keeps one file server for each revision, which remembers where each source leads.
type servers struct {
	byRepo trace.Memo[*analyzers.Repo, *fileserver.Server]
}

func (s *servers) of(repo *analyzers.Repo) *fileserver.Server {
	return s.byRepo.Get(trace.Untracked, repo, func(*trace.Set) *fileserver.Server { return fileserver.New(repo.Env) })
}

// filesOf lists what the agent would write for a catalog, which may be nil.
func filesOf(c *catalog.Catalog, server *fileserver.Server) (list []written) {
	if c == nil {
		return nil
	}
	for _, r := range c.Resources {
		if r.Type == "File" && isWritten(r) {
			list = appendFile(list, c, r, server)
		}
	}
	side := diff.Side{Catalog: c, Files: server}
	for _, concat := range c.Concats() {
		if !isWritten(concat.Target) {
			continue
		}
		file := written{resource: concat.Target, path: catalog.ConcatPath(concat.Target).Text}
		if isWorthJoining(concat, file.path) {
			file.text, _ = catalog.Text(side.Assemble(concat))
		}
		list = append(list, file)
	}
	return list
}

func isWritten(r *catalog.Resource) bool {
	if !restype.IsSettled(r) {
		return false
	}
	ensure := r.Text("ensure")
	return ensure != "absent" && (ensure != "" || r.Get("ensure") == nil)
}

// isWorthJoining leaves out a target without a format to check, and one whose fragments the agent merges as data.
func isWorthJoining(concat catalog.Concat, name string) bool {
	if len(concat.Fragments) == 0 || cmp.Or(concat.Target.Text("format"), "plain") != "plain" {
		return false
	}
	first := concat.Fragments[0]
	return filesyntax.OfPath(name) != filesyntax.None || first.Get("content") == nil || strings.HasPrefix(first.Text("content"), "#!")
}

func appendFile(list []written, c *catalog.Catalog, r *catalog.Resource, server *fileserver.Server) []written {
	name, isKnown := restype.FilePath(r)
	switch {
	case !isKnown:
		return list
	case r.Get("content") != nil || restype.LinkTarget(r) != nil:
		return append(list, written{resource: r, path: name, text: r.Text("content")})
	case r.Get("source") == nil:
		return list
	}
	source := server.Fetch(trace.Untracked, c.Node, r)
	recurses := catalog.IsTrue(r.Get("recurse")) || r.Text("recurse") == "remote"
	if source.Foreign != nil || source.IsDir && (!recurses || r.Get("ignore") != nil || r.Get("recurselimit") != nil) {
		return list
	}
	for _, file := range source.Files {
		if file.Link == "" {
			list = append(list, written{resource: r, path: path.Join(name, file.Name), below: file.Name, served: file.Path})
		}
	}
	return list
}

// update is a file that is new or has other content. Outside a change, every file is new.
type update struct {
	written
	// content is the whole text, and earlier that at the base of the change, or "".
	content, earlier string
	isNew            bool
}

// updates is the shared work that lists the updates of a node.
var updates = analyzers.NewShared("updates", "lists the files whose content a change alters", func(pass *analyzers.Pass) func(*analyzers.Node) []update {
	var fileServers servers
	return analyzers.PerNode(func(node *analyzers.Node) []update {
		if node.IsBase() {
			return nil
		}
		return updatesOf(pass.Repo, node, &fileServers)
	})
})

func updatesOf(repo *analyzers.Repo, node *analyzers.Node, fileServers *servers) (list []update) {
	before := map[string]written{}
	earlier := node.Earlier()
	if earlier != nil {
		for _, file := range filesOf(earlier.Catalog, fileServers.of(earlier.Repo)) {
			before[file.path] = file
		}
	}
	for _, file := range filesOf(node.Catalog, fileServers.of(repo)) {
		old, existed := before[file.path]
		// A served file that the change did not edit is not even read.
		if existed && file.served != "" && file.served == old.served && !repo.InScope(file.served) {
			continue
		}
		u := update{written: file, content: file.read(repo), isNew: !existed}
		if existed {
			u.earlier = old.read(earlier.Repo)
		}
		if u.isNew || u.content != u.earlier {
			list = append(list, u)
		}
	}
	return list
}

// eachUpdate observes the updates of every node.
func eachUpdate(pass *analyzers.Pass, observe func(*analyzers.Node, update)) {
	updatesOf := updates.Of(pass)
	pass.EachNode(func(node *analyzers.Node) {
		for _, u := range updatesOf(node) {
			observe(node, u)
		}
	})
}

// isDebian reports whether a node is certainly of that family.
func isDebian(node *analyzers.Node) bool {
	system, ok := node.Facts.Field("os").(*value.Hash)
	return ok && node.Catalog.Kernel != "" && catalog.Word(system.Field("family")) == "Debian"
}
