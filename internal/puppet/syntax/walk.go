package syntax

// Inspect calls visit for n and, if that returns true, for all of its descendants in source order.
func Inspect(n Node, visit func(Node) bool) {
	var descend func(Node)
	descend = func(n Node) {
		if visit(n) {
			Children(n, descend)
		}
	}
	descend(n)
}

// Children calls visit for each direct child of n, in source order.
func Children(n Node, visit func(Node)) {
	switch n := n.(type) {
	case *Interpolation:
		each(n.Parts, visit)
	case *Heredoc:
		visit(n.Text)
	case *Array:
		each(n.Elements, visit)
	case *Hash:
		each(n.Entries, visit)
	case *Entry:
		visit(n.Key)
		visit(n.Value)
	case *Unary:
		visit(n.X)
	case *Binary:
		visit(n.Left)
		visit(n.Right)
	case *Assignment:
		visit(n.Target)
		visit(n.Value)
	case *Relationship:
		visit(n.Left)
		visit(n.Right)
	case *Access:
		visit(n.X)
		each(n.Keys, visit)
	case *Call:
		each(n.Args, visit)
		if n.Lambda != nil {
			visit(n.Lambda)
		}
	case *Lambda:
		each(n.Params, visit)
		optional(n.Returns, visit)
		visit(n.Body)
	case *Param:
		optional(n.Type, visit)
		optional(n.Default, visit)
	case *Block:
		each(n.Statements, visit)
	case *If:
		visit(n.Condition)
		visit(n.Then)
		if n.Else != nil {
			visit(n.Else)
		}
	case *Case:
		visit(n.Subject)
		each(n.Options, visit)
	case *CaseOption:
		each(n.Values, visit)
		visit(n.Body)
	case *Selector:
		visit(n.Subject)
		each(n.Options, visit)
	case *Render:
		visit(n.X)
	default:
		declarationChildren(n, visit)
	}
}

func declarationChildren(n Node, visit func(Node)) {
	switch n := n.(type) {
	case *Resource:
		visit(n.Type)
		each(n.Bodies, visit)
	case *ResourceBody:
		visit(n.Title)
		each(n.Attributes, visit)
	case *Attribute:
		visit(n.Value)
	case *ResourceDefaults:
		visit(n.Type)
		each(n.Attributes, visit)
	case *ResourceOverride:
		visit(n.Target)
		each(n.Attributes, visit)
	case *Collector:
		visit(n.Type)
		optional(n.Query, visit)
		each(n.Attributes, visit)
	case *Class:
		each(n.Params, visit)
		visit(n.Body)
	case *Define:
		each(n.Params, visit)
		visit(n.Body)
	case *Plan:
		each(n.Params, visit)
		visit(n.Body)
	case *Function:
		each(n.Params, visit)
		optional(n.Returns, visit)
		visit(n.Body)
	case *NodeDefinition:
		each(n.Matches, visit)
		visit(n.Body)
	case *TypeAlias:
		visit(n.Type)
	}
}

func each[N Node](nodes []N, visit func(Node)) {
	for _, n := range nodes {
		visit(n)
	}
}

func optional(e Expr, visit func(Node)) {
	if e != nil {
		visit(e)
	}
}
