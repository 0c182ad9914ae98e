package syntax

import (
	"slices"
	"strings"
)

// reservedNames are the data types whose names no class, define or function may take.
var reservedNames = []string{
	"any", "array", "boolean", "collection", "enum", "float", "hash", "init", "integer", "numeric",
	"object", "optional", "pattern", "regexp", "runtime", "scalar", "semver", "semverrange", "sensitive",
	"string", "struct", "timespan", "timestamp", "tuple", "type", "typeset", "unit", "variant",
}

func (v *validator) definition(d Definition) {
	v.file.Definitions = append(v.file.Definitions, d)
	outer := v.enclosingClass(d)
	switch d := d.(type) {
	case *Class:
		v.resourceSignature(&d.Signature, outer, "a class")
	case *Define:
		v.resourceSignature(&d.Signature, outer, "a define")
	case *Function:
		v.notInClass(d, outer)
		v.signature(&d.Signature)
	case *Plan:
		v.signature(&d.Signature)
	case *TypeAlias:
		v.notInClass(d, outer)
		if strings.HasPrefix(d.Name, "::") {
			v.fail(d, "the name of a type alias cannot start with '::'")
		}
	case *NodeDefinition:
		for _, match := range d.Matches {
			if name, ok := match.(*String); ok && strings.ContainsFunc(name.Value, notInHostName) {
				v.fail(match, "a node name can have only letters, digits, '_', '-' and '.'")
			}
		}
		v.noIdleStatement(lastStatement(d.Body))
	}
}

func notInHostName(r rune) bool { return r > 'z' || !isWordByte(byte(r)) && r != '-' && r != '.' }

func lastStatement(b *Block) []Expr { return b.Statements[max(0, len(b.Statements)-1):] }

// enclosingClass returns the class whose body holds d, or nil at the top level. No other place is allowed.
func (v *validator) enclosingClass(d Definition) *Class {
	depth := len(v.path)
	if _, inBlock := v.path[depth-1].(*Block); inBlock && v.dialect != Template {
		if depth == 1 {
			return nil
		}
		if class, ok := v.path[depth-2].(*Class); ok {
			return class
		}
		if _, isNode := d.(*NodeDefinition); isNode && depth > 2 && isApplyBlock(v.path[depth-3]) {
			return nil
		}
	}
	v.fail(d, "a definition must be at the top level of a manifest, or directly inside a class")
	return nil
}

func (v *validator) notInClass(d Definition, outer *Class) {
	if outer != nil {
		v.fail(d, "a function or a type alias cannot be defined inside a class")
	}
}

func (v *validator) signature(s *Signature) {
	switch {
	case !IsClassName(s.Name):
		v.fail(s.NameSpan, "%s is not a valid name: each segment must start with a lower-case letter, and have only letters, digits and underscores", s.Name)
	case slices.Contains(reservedNames, s.Name):
		v.fail(s.NameSpan, "%s is the name of a data type, so nothing else can have it", s.Name)
	}
	v.uniqueParams(s.Params)
}

func (v *validator) resourceSignature(s *Signature, outer *Class, owner string) {
	if outer != nil {
		s.Name = outer.Name + "::" + s.Name
	}
	v.signature(s)
	v.noRestParam(s.Params, owner)
	for _, param := range s.Params {
		if param.Name == "name" || param.Name == "title" {
			v.fail(param, "$%s is built in, so %s cannot declare it as a parameter", param.Name, owner)
		}
	}
	v.noIdleStatement(lastStatement(s.Body))
}

func (v *validator) uniqueParams(params []*Param) {
	seen := make(map[string]bool, len(params))
	for _, param := range params {
		if seen[param.Name] {
			v.fail(param, "the parameter $%s is declared twice", param.Name)
		}
		seen[param.Name] = true
	}
}

func isRest(p *Param) bool { return p.Rest }

func (v *validator) noRestParam(params []*Param, owner string) {
	if i := slices.IndexFunc(params, isRest); i >= 0 {
		v.fail(params[i], "%s cannot take the parameter *$%s: only a function or a lambda can", owner, params[i].Name)
	}
}

// SignatureOf returns the signature of a class, a define, a function or a plan, and nil for any other node.
func SignatureOf(n Node) *Signature {
	switch n := n.(type) {
	case *Class:
		return &n.Signature
	case *Define:
		return &n.Signature
	case *Function:
		return &n.Signature
	case *Plan:
		return &n.Signature
	}
	return nil
}

// CheckLocation reports what does not belong in f, a manifest of the named module: code outside
// a definition, or a definition whose name does not start with the one that the path implies.
// The path is relative to the module's root, as in "manifests/init.pp". An error is an *Error.
func CheckLocation(f *File, module, path string) error {
	for _, statement := range f.Body.Statements {
		if _, alias := statement.(*TypeAlias); !alias && SignatureOf(statement) == nil {
			return f.errorAt(Invalid, statement.Range(), "a module's manifest can hold only classes, defines, functions and type aliases")
		}
	}
	namespace := module
	if _, rest, _ := strings.Cut(path, "/"); rest != "init.pp" {
		namespace += "::" + strings.ReplaceAll(strings.TrimSuffix(rest, ".pp"), "/", "::")
	}
	namespace = strings.ToLower(namespace)
	for _, d := range f.Definitions {
		if s := SignatureOf(d); s != nil && !strings.HasPrefix(strings.ToLower(s.Name), namespace) {
			return f.errorAt(Invalid, s.NameSpan, "%s is defined in the file that Puppet loads for %s: rename it, or move the file", s.Name, namespace)
		}
	}
	return nil
}
