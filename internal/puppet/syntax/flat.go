package syntax

// Flat lists the nodes of some trees in the order in which Inspect visits them. Going through the list takes a fraction
// of the time of a walk, so it pays where many rules look at the same code.
type Flat []flatNode

type flatNode struct {
	node Node
	// descendants is the number of the nodes that follow and lie inside this one.
	descendants int
}

// Inspect visits the trees as the function Inspect does.
func (f Flat) Inspect(visit func(Node) bool) {
	for i := 0; i < len(f); i++ {
		if !visit(f[i].node) {
			i += f[i].descendants
		}
	}
}

// Inspect visits a template's parameters and then the body, as the function Inspect does.
func (f *File) Inspect(visit func(Node) bool) {
	f.flatOnce.Do(f.flatten)
	f.flat.Inspect(visit)
}

// Flat returns the list for the file's body or for one of its definitions.
func (f *File) Flat(root Node) Flat {
	f.flatOnce.Do(f.flatten)
	start := f.flatStarts[root]
	return f.flat[start : start+1+f.flat[start].descendants]
}

func (f *File) flatten() {
	// Real manifests have a node for about this many bytes.
	const bytesPerNode = 24
	f.flat = make(Flat, 0, len(f.Text)/bytesPerNode)
	f.flatStarts = map[Node]int{}
	var add func(Node)
	add = func(n Node) {
		at := len(f.flat)
		if _, isDefinition := n.(Definition); isDefinition || n == f.Body {
			f.flatStarts[n] = at
		}
		f.flat = append(f.flat, flatNode{node: n})
		Children(n, add)
		f.flat[at].descendants = len(f.flat) - at - 1
	}
	for _, param := range f.Params {
		add(param)
	}
	add(f.Body)
}
