package diff

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/catalog/restype"
)

func (c *comparison) effect(change *Change, old, current *managed) Effect {
	if current == nil {
		switch {
		case namesake(c.before, c.after, old.declared) != nil:
			return NoEffect
		case !isAbsent(old.Resource) && c.isPurged(old.Resource):
			return Destroy
		}
		return StopManaging
	}
	var was *catalog.Resource
	if old != nil {
		was = old.Resource
	} else if was = namesake(c.after, c.before, current.declared); was != nil && c.sameButForName(was, current.declared) {
		return NoEffect
	}
	switch {
	case isAbsent(current.Resource) && (was == nil || !isAbsent(was)),
		current.Type == "Tidy" && was == nil,
		purges(current.Resource) && (was == nil || !purges(was) || dropsFile(change)):
		return Destroy
	case was == nil:
		return Add
	}
	return Alter
}

func isAbsent(r *catalog.Resource) bool {
	ensure := r.Text("ensure")
	return ensure == "absent" || ensure == "purged"
}

// purges reports whether a resource has the agent remove what the catalog does not manage.
func purges(r *catalog.Resource) bool {
	return catalog.IsTrue(r.Get("purge")) && (r.Type == "Resources" || r.Type == "File" && catalog.IsTrue(r.Get("recurse")))
}

// dropsFile reports whether a file has left a recursive source.
func dropsFile(change *Change) bool {
	return slices.ContainsFunc(change.Attributes, func(a Attribute) bool { return a.Dropped })
}

// namesake returns the resource on the other side that manages the same thing under another title.
func namesake(side, other *Side, r *catalog.Resource) *catalog.Resource {
	t := side.Graph().Type(side.Graph().VertexOf(r))
	if t == nil || t.SharesNames {
		return nil
	}
	keyOf := t.AgentKey
	if keyOf == nil {
		keyOf = t.Key
	}
	if key, ok := keyOf(r); ok {
		return other.Graph().Find(r.Type, key)
	}
	return nil
}

func (c *comparison) sameButForName(old, current *catalog.Resource) bool {
	return current.Get("source") == nil && !slices.ContainsFunc(c.differingParams(old, current), func(name string) bool {
		_, isRelationship := restype.RelationshipOf(name)
		return !isRelationship && name != "name" && name != "path"
	})
}

// isPurged reports whether the agent removes what a resource managed, now that nothing does.
func (c *comparison) isPurged(r *catalog.Resource) bool {
	g := c.after.Graph()
	switch r.Type {
	case "File":
		return purgingDirectory(g, r) != graph.None
	case "Ssh_authorized_key":
		if user := g.Find("User", r.Text("user")); user != nil && user.Get("purge_ssh_keys") != nil {
			return catalog.Word(user.Get("purge_ssh_keys")) != "false"
		}
	}
	all := g.Find("Resources", strings.ToLower(r.Type))
	return all != nil && purges(all)
}

// purgingDirectory returns the directory that purges a file. Only the nearest managed one can.
func purgingDirectory(g *graph.Graph, file *catalog.Resource) graph.Vertex {
	name, ok := restype.FilePath(file)
	for depth := 1; ok && path.Dir(name) != name; depth++ {
		name = path.Dir(name)
		if v := g.Lookup("File", name); v != graph.None {
			dir := g.Resource(v)
			if limit, err := strconv.Atoi(catalog.Word(dir.Get("recurselimit"))); !purges(dir) || err == nil && depth > limit {
				break
			}
			return v
		}
	}
	return graph.None
}

// howAttributes say how the agent goes about a resource. Changing one changes nothing on the machine.
var howAttributes = strings.Fields(`alias audit backup checksum force hasrestart hasstatus install_options loglevel logoutput
	order pattern restart schedule show_diff start status stop tag timeout tries try_sleep uninstall_options validate_cmd`)

// addRefreshes follows a change along the refresh edges.
func (c *comparison) addRefreshes(change *Change, old *managed) {
	g := c.after.Graph()
	source := graph.None
	switch r := change.New; {
	case r == nil && change.Effect == Destroy && old.Type == "File":
		source = purgingDirectory(g, old.Resource)
	case r != nil && change.Effect != NoEffect && sendsEvent(change):
		source = g.VertexOf(r)
	}
	if source == graph.None {
		return
	}
	for _, edge := range g.Out(source) {
		if edge.Refresh && g.PassesRefresh(edge.To) {
			for _, v := range c.refreshedFrom(edge.To) {
				c.noteRefresh(change, g.Resource(v))
			}
		}
	}
	change.Refreshes = sortedSet(change.Refreshes)
}

func sendsEvent(change *Change) bool {
	r := change.New
	if r.Type == "Anchor" || catalog.IsTrue(r.Get("noop")) || catalog.IsTrue(r.Get("refreshonly")) {
		return false
	}
	return change.Action == Added || slices.ContainsFunc(change.Attributes, causesSync)
}

// refreshedFrom returns what acts once v is refreshed. It is kept, as all the changes in a class ask it of its end.
func (c *comparison) refreshedFrom(v graph.Vertex) []graph.Vertex {
	found, ok := c.refreshed[v]
	if !ok {
		g := c.after.Graph()
		found = slices.Collect(g.Refreshed(v))
		if g.IsNative(v) {
			found = append(found, v)
		}
		if c.refreshed == nil {
			c.refreshed = map[graph.Vertex][]graph.Vertex{}
		}
		c.refreshed[v] = found
	}
	return found
}

func (c *comparison) noteRefresh(change *Change, r *catalog.Resource) {
	if !graph.ActsOnRefresh(r) {
		return
	}
	old, _ := c.versions(c.after, r)
	if old == nil {
		old = r
	}
	ref := shownRef(r, old)
	change.Refreshes = append(change.Refreshes, ref)
	switch r.Type {
	case "Service":
		c.result.Restarts = append(c.result.Restarts, ref)
	case "Exec":
		c.result.Fires = append(c.result.Fires, ref)
	}
}
