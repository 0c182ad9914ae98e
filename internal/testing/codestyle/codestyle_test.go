package codestyle_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"puppet-impact/internal/testing/codestyle"
)

// layers lists the folders from the top of the program to its base. A package may import those of its
// own layer and of the layers after it. Masking is below the commands' work, so that no report can leave
// that work unmasked.
var layers = []string{
	"cmd", "internal/cli", "internal/lsp", "impact",
	"internal/output/report", "sarif", "internal/output",
	"internal/change", "internal/output/mask", "analyzers", "internal/project", "internal/source",
	"internal/compile", "hierasim", "internal/catalog", "rules",
	"internal/ruby", "internal/puppet", "internal/base",
}

// layerOf returns the place of the nearest listed folder at or above dir, or -1.
func layerOf(dir string) int {
	for ; dir != "."; dir = path.Dir(dir) {
		if i := slices.Index(layers, dir); i >= 0 {
			return i
		}
	}
	return -1
}

// eachFile parses every Go file of the module.
func eachFile(t *testing.T, visit func(name string, positions *token.FileSet, file *ast.File)) {
	t.Helper()
	root := os.DirFS("../../..")
	positions := token.NewFileSet()
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if path.Ext(name) != ".go" {
			return nil
		}
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		visit(name, positions, file)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsPointOneWay(t *testing.T) {
	eachFile(t, func(name string, _ *token.FileSet, file *ast.File) {
		if strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "internal/testing/") {
			return
		}
		own := layerOf(path.Dir(name))
		if own < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			dir, ours := strings.CutPrefix(imported, "puppet-impact/")
			if ours && layerOf(dir) < own {
				t.Errorf("%s imports %s, which is in a layer above its own", name, dir)
			}
		}
	})
}

// problem names what is wrong with a statement, or returns "".
func problem(n ast.Node) string {
	var body []ast.Stmt
	switch n := n.(type) {
	case *ast.IfStmt:
		if codestyle.HidesEffect(n.Init, n.Cond) {
			return "move the first clause of this if to a line of its own"
		}
	case *ast.SwitchStmt:
		if codestyle.HidesEffect(n.Init, codestyle.SwitchTest(n)...) {
			return "move the first clause of this switch to a line of its own"
		}
	case *ast.BlockStmt:
		body = n.List
	case *ast.CaseClause:
		body = n.Body
	}
	for _, statement := range body {
		if assignment, ok := statement.(*ast.AssignStmt); ok && codestyle.JoinsAssignments(assignment) {
			return "this block has an `a, b = x, y`; write one assignment a line"
		}
	}
	return ""
}

func TestOneEffectAStatement(t *testing.T) {
	eachFile(t, func(_ string, positions *token.FileSet, file *ast.File) {
		for n := range ast.Preorder(file) {
			if message := problem(n); message != "" {
				t.Errorf("%s: %s", positions.Position(n.Pos()), message)
			}
		}
	})
}

func TestWhatCountsAsFolded(t *testing.T) {
	for code, folded := range map[string]bool{
		"if r.failed++; r.quiet {}":           true,
		"if s.done = f(); s.done {}":          true,
		"if x := f(); other {}":               true,
		"switch t.last = node; {}":            true,
		"c.a, c.b = f(c.edits), g(c.edits)":   true,
		"if err := f(); err != nil {}":        false,
		"switch n := f(); { case n > 0: }":    false,
		"a, b = b, a":                         false,
		"c.total, before = 0, c.sum()":        false,
		"value, ok := table[key]; _ = value ": false,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+code+"}", parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		found := false
		for n := range ast.Preorder(file) {
			found = found || problem(n) != ""
		}
		if found != folded {
			t.Errorf("%s: folded is %v, want %v", code, found, folded)
		}
	}
}
