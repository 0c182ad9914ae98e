package drift

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/catalog/fileserver"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/rules"
)

var twoOwners = analyzers.New(analyzers.Doc{
	ID:       "drift/two-owners",
	Severity: rules.Warning,
	Summary:  "One resource sets the whole content of a file, and another edits it",
	Why: `At each run the file or the concat puts its content back and the other resource edits it again, so both change and their services
restart. The editors are file_line, ini_setting, augeas, host, mount, mailalias and the types that name a file as their target.
A concat for the path of a file with content is reported too.
Put the setting into the content, or let the file manage only its owner and mode.`,
	Quiet: `A file with replace => false. An edit that the content seems to have already, content with an unknown part, and a pair of which
the repo declares neither.`,
	Bad: `
file { '/etc/hosts': content => "127.0.0.1 localhost\n" }
host { 'db': ip => '192.0.2.1' }`,
	Good: `file { '/etc/hosts': content => "127.0.0.1 localhost\n192.0.2.1 db\n" }`,
}, func(pass *analyzers.Pass) {
	server := fileserver.New(pass.Env)
	pass.EachNode(func(node *analyzers.Node) {
		if node.Catalog == nil {
			return
		}
		owners := owners{node: node, side: &diff.Side{Catalog: node.Catalog, Files: server}, contents: map[*catalog.Resource]value.Value{}}
		for _, concat := range node.Resources(catalog.ConcatFile) {
			file := node.Graph().Find("File", catalog.ConcatPath(concat).Text)
			if file != nil && isPresent(concat) && cmp.Or(file.Get("content"), file.Get("source")) != nil {
				reportOwners(pass, node, concat, file)
			}
		}
		for _, typeName := range editorTypes {
			for _, editor := range node.Resources(typeName) {
				owner := owners.of(editedPath(editor))
				if owner == nil || !isEnforced(editor) {
					continue
				}
				if content, isKnown := catalog.Text(owners.content(owner)); isKnown && wouldEdit(editor, content) {
					reportOwners(pass, node, editor, owner)
				}
			}
		}
	})
})

var editorTypes = strings.Fields(`Augeas File_line Host Ini_setting Ini_subsetting Mailalias Mount Shellvar Ssh_authorized_key Sshd_config Sshkey
	Sysctl`)

// defaultTargets are the files that some types edit unless they have a target.
var defaultTargets = map[string]string{
	"Host": "/etc/hosts", "Mailalias": "/etc/aliases", "Mount": "/etc/fstab", "Sshd_config": "/etc/ssh/sshd_config",
	"Sshkey": "/etc/ssh/ssh_known_hosts",
}

// editedPath returns the file that a resource edits, or a path in augeas's tree that starts with the file's. It can be "".
func editedPath(r *catalog.Resource) string {
	switch r.Type {
	case "File_line", "Ini_setting", "Ini_subsetting":
		return r.Text("path")
	case "Augeas":
		return cmp.Or(r.Text("incl"), augeasPath(r))
	}
	if r.Get("target") != nil {
		return r.Text("target")
	}
	return defaultTargets[r.Type]
}

func augeasPath(r *catalog.Resource) string {
	place := r.Text("context")
	if commands := augeasCommands(r); place == "" && len(commands) > 0 {
		place = commands[0][1]
	}
	if name, ok := strings.CutPrefix(place, "/files/"); ok {
		return "/" + name
	}
	return ""
}

// augeasCommands returns the words of each change that has two or more.
func augeasCommands(r *catalog.Resource) (commands [][]string) {
	for _, item := range catalog.Items(r.Get("changes")) {
		for line := range strings.Lines(catalog.Word(item)) {
			if words := strings.Fields(line); len(words) > 1 {
				commands = append(commands, words)
			}
		}
	}
	return commands
}

// owners finds the resources that set the whole content of a node's files.
type owners struct {
	node     *analyzers.Node
	side     *diff.Side
	contents map[*catalog.Resource]value.Value
}

// of returns the owner of the file that a path is, or lies in as a part of augeas's tree. It can be nil.
func (o owners) of(name string) *catalog.Resource {
	if restype.SystemOf(o.node.Catalog) == restype.Windows {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	for ; name != "" && name != path.Dir(name); name = path.Dir(name) {
		owner := cmp.Or(o.node.Graph().Find(catalog.ConcatFile, name), o.node.Graph().Find("File", name))
		if owner == nil {
			continue
		}
		if isPresent(owner) && isEnforced(owner) && isOnByDefault(owner, "replace") {
			return owner
		}
		break
	}
	return nil
}

// content returns what an owner writes. It is nil for a folder, and for a file whose content is not managed.
func (o owners) content(owner *catalog.Resource) value.Value {
	content, isCached := o.contents[owner]
	if isCached {
		return content
	}
	for _, managed := range o.side.Managed(diff.Pattern{Type: owner.Type, Title: owner.Title}) {
		if managed.Declared == owner {
			content, _ = managed.Content()
		}
	}
	o.contents[owner] = content
	return content
}

// wouldEdit reports whether a resource would certainly change a content. It is false wherever the content may satisfy it.
func wouldEdit(editor *catalog.Resource, content string) bool {
	if slices.ContainsFunc(editor.Params, func(param catalog.Param) bool { return value.HasUnknown(param.Value) }) {
		return false
	}
	switch editor.Type {
	case "File_line":
		return wouldEditLine(editor, content)
	case "Augeas":
		return editor.Get("onlyif") == nil && slices.ContainsFunc(augeasCommands(editor), func(words []string) bool {
			return words[0] == "set" && len(words) == 3 && !hasLineWith(content, leafOf(words[1]), strings.Trim(words[2], `'"`))
		})
	case "Ini_setting", "Ini_subsetting", "Shellvar", "Sshd_config", "Sysctl":
		key := cmp.Or(editor.Text("setting"), editor.Text("variable"), editor.Text("key"), editor.Text("name"), editor.Title)
		return isPresent(editor) && !catalog.IsTrue(editor.Get("refreshonly")) && !hasLineWith(content, key, catalog.Word(editor.Get("value")))
	}
	return isPresent(editor) && !hasLineWith(content, cmp.Or(editor.Text("key"), editor.Text("name"), editor.Title), "")
}

func wouldEditLine(editor *catalog.Resource, content string) bool {
	hasLine := slices.Contains(strings.Split(strings.ReplaceAll(content, "\r\n", "\n"), "\n"), editor.Text("line"))
	if !isPresent(editor) {
		return hasLine && editor.Text("line") != ""
	}
	alwaysWrites := isOnByDefault(editor, "replace") && isOnByDefault(editor, "append_on_no_match")
	dependsOnMatch := editor.Get("match") != nil && !alwaysWrites
	return !hasLine && !dependsOnMatch
}

// leafOf returns the last label of a path in augeas's tree if the file spells that out, as it does a setting's name. Else it returns "".
func leafOf(place string) string {
	leaf := path.Base(place)
	if strings.ContainsAny(place, "[]*#$") || strings.Trim(leaf, "0123456789") == "" {
		return ""
	}
	return leaf
}

// hasLineWith reports whether a line that is no comment has both a key and a value.
func hasLineWith(content, key, setting string) bool {
	for line := range strings.Lines(content) {
		if strings.IndexAny(strings.TrimSpace(line), "#;") != 0 && strings.Contains(line, key) && strings.Contains(line, setting) {
			return true
		}
	}
	return false
}

func reportOwners(pass *analyzers.Pass, node *analyzers.Node, editor, owner *catalog.Resource) {
	declaration := cmp.Or(pass.OwnDeclaration(editor), pass.OwnDeclaration(owner))
	if declaration == nil {
		return
	}
	pass.Report(analyzers.Finding{
		At: pass.At(declaration.Pos), Key: editor.Type, Node: node,
		Message: editor.ShownRef() + " edits a file whose whole content " + owner.ShownRef() + " sets, so one undoes the other",
		Remedy:  "put the setting into the content, or stop managing the content",
		Related: pass.At(pass.Blame(node.Catalog, owner)).Related("the content comes from here"),
	})
}
