package syntax

// Flat lists the nodes of some trees in the order in which Inspect visits them. Going through the list takes a fraction
// of the time of a walk, so it pays where many rules look at the same code.
type Flat []flatNode

type flatNode struct {
	node Node
	// descendants is the number of the nodes that follow and lie inside this one.
	descendants int
}

// Append adds a tree to the list.
func (f Flat) Append(root Node) Flat {
	var add func(Node)
	add = func(n Node) {
		at := len(f)
		f = append(f, flatNode{node: n})
		Children(n, add)
		f[at].descendants = len(f) - at - 1
	}
	add(root)
	return f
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

func (f *File) flatten() {
	// Real manifests have a node for about this many bytes.
	const bytesPerNode = 24
	flat := make(Flat, 0, len(f.Text)/bytesPerNode)
	for _, param := range f.Params {
		flat = flat.Append(param)
	}
	f.flat = flat.Append(f.Body)
}
