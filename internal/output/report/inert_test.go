package report

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// markup holds what means something to a terminal, a CI runner, Markdown, a code host or a browser.
var markup = []string{
	"a", "word", "7", "1.", " ", "    ", "\t", "\n", "\n\n", "\r", "\x00", "\x1b[2J", "\u009b", "\u202e", "\u2028", "\xff", "é", `\`, `"`, "'",
	"::error::x", "::stop-commands::x", "##[error]", "##vso[task.complete]", "%0A", ",", ":", "`", "``", "```", "~~~", "|", "*", "_", "# ",
	"- ", "> ", "---", "[x](1)", "![x](y)", "[x]: y", "$x$", "&lt;", "@name", "#12", "!12", "GH-12", ":tada:", "/merge", "www.example.com",
	"https://example.com", "a@example.com", "<b>", "</code>", "</details>", "</script>", "</title>", "<!--", "-->", "<img src=x onerror=x()>",
	"{0}", "__proto__", "constructor",
}

func markupFrom(seed uint64) func() string {
	random := rand.New(rand.NewPCG(seed, 0))
	return func() (text string) {
		for range 1 + random.IntN(5) {
			text += markup[random.IntN(len(markup))]
		}
		return text
	}
}

func TestRepoTextStaysText(t *testing.T) {
	plain := quoting(func() string { return "plain" })
	checks := map[string]func(*testing.T, string){
		"text": func(t *testing.T, got string) {
			if n := strings.Count(got, "\nTry it first on "); n != 1 {
				t.Errorf("the last heading stands %d times", n)
			}
		},
		"json": checkJSON, "sarif": checkJSON, "gitlab": checkJSON, "github": checkWorkflowCommands,
		"junit": func(t *testing.T, got string) {
			if got := len(readJUnit(t, got).Cases); got != 9 {
				t.Errorf("there are %d cases, want the verdict, a gate and seven annotations", got)
			}
		},
		"markdown": func(t *testing.T, got string) {
			if got, want := structureOf(t, got), structureOf(t, render(t, "markdown", plain, Options{})); !slices.Equal(got, want) {
				t.Errorf("the page is built of\n%q, want\n%q", got, want)
			}
		},
		"html": func(t *testing.T, got string) {
			if got, want := strings.Count(got, "<"), strings.Count(render(t, "html", plain, Options{}), "<"); got != want {
				t.Errorf("the page has %d angle brackets, want %d", got, want)
			}
		},
	}
	for _, format := range Names() {
		t.Run(format, func(t *testing.T) {
			for seed := range uint64(150) {
				got := render(t, format, quoting(markupFrom(seed)), Options{})
				checkLog(t, got, format == "github")
				checks[format](t, got)
				if t.Failed() {
					t.Fatalf("with seed %d:\n%s", seed, got)
				}
			}
		})
	}
}

var workflowCommand = regexp.MustCompile(`^\s*::[a-z]`)

// checkLog holds for every format, since any of them may be printed to a terminal or to the log of a job.
func checkLog(t *testing.T, output string, commands bool) {
	for line := range strings.SplitSeq(output, "\n") {
		hidden := strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && !unicode.IsGraphic(r) })
		if hidden || !utf8.ValidString(line) || strings.Contains(line, "##[") || strings.Contains(line, "##vso[") ||
			!commands && workflowCommand.MatchString(line) {
			t.Errorf("this line is more than text: %q", line)
		}
	}
}

func checkJSON(t *testing.T, output string) {
	if !jsontext.Value(output).IsValid() {
		t.Error("it is not JSON")
	}
}

var workflowCommands = regexp.MustCompile(`^::notice title=puppet-impact::.*\n::error title=puppet-impact::.*\n(::\w+ file=[^:,\n]+(,\w+=\d+)+,title=[\w/]+::.*\n){7}$`)

func checkWorkflowCommands(t *testing.T, output string) {
	if !workflowCommands.MatchString(output) {
		t.Error("it is not the verdict, a gate and seven annotations")
	}
}

var (
	// hostMarkup is what GitHub or GitLab acts on in rendered text that is not code.
	hostMarkup  = regexp.MustCompile(`[@#!$&~%/<\[]|:\w+:|\w-\d`)
	codeOrCount = regexp.MustCompile(`<code>[^<]*</code>|\d+ (node|probe)s?`)
)

// structureOf parses Markdown as a code host does, and lists all that is neither text nor a span of code.
func structureOf(t *testing.T, page string) (parts []string) {
	source := []byte(page)
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	err := ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.CodeSpan:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			if hostMarkup.Match(node.Value(source)) {
				t.Errorf("%q is not code", node.Value(source))
			}
		case *ast.HTMLBlock:
			parts = append(parts, codeOrCount.ReplaceAllString(string(node.Lines().Value(source)), ""))
		default:
			if entering {
				parts = append(parts, node.Kind().String())
			}
		}
		return ast.WalkContinue, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return parts
}

func TestJSONKeepsTheTextItEscapes(t *testing.T) {
	const note = "###[a]\u202e\u009b\x7f\U000e0001"
	var got struct {
		Notes []string `json:"notes"`
	}
	if err := json.Unmarshal([]byte(render(t, "json", quoting(func() string { return note }), Options{})), &got); err != nil || got.Notes[0] != note {
		t.Errorf("the notes are %q: %v", got.Notes, err)
	}
}
