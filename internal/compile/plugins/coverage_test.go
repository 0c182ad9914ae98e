package plugins_test

import (
	"strings"
	"testing"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/compile/compiler"
)

// checkCoverage compiles a repo, and expects each YES in the watched file to have run and each NO not to have.
func checkCoverage(t *testing.T, repo map[string]string, path string) {
	t.Helper()
	env := environmentOf(repo, files.Access{})
	// The other revision shares the parsed file, and comes first.
	compileWith(t, compiler.New(env, compiler.Options{}))
	recorder := new(coverage.Recorder)
	recorder.Watch(path)
	if result, _ := compileWith(t, compiler.New(env, compiler.Options{Coverage: recorder})); result.Err != nil {
		t.Fatalf("%q: %v", repo[path], result.Err)
	}
	ran := recorder.Ran(path)
	text := repo[path]
	for offset := range len(text) {
		for word, want := range map[string]bool{"YES": true, "NO": false} {
			if strings.HasPrefix(text[offset:], word) && (ran(offset) != want || ran(offset+len(word)-1) != want) {
				t.Errorf("wrong for the %s after %q", word, text[:offset])
			}
		}
	}
}

// asSaved returns a text as different editors save it.
func asSaved(text string) []string {
	return []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")}
}

func TestCoverageOfTemplates(t *testing.T) {
	for _, template := range []string{
		"YES<% if @on %>YES<% else %>NO<% end %>YES",
		"<% if !@on -%>\nNO \"#\nNO\n  <%- elsif 'YES' -%>\nYES\n<% elsif 'NO' %>NO<% end -%>\nYES",
		"<% [].each do |aNO| %>NO<%= 'NO' %><% end %><% [1].each { |aYES| %>YES<%= 'YES' %><% } %>",
		"<%= @on ? 'YES' : 'NO' %><%= 'YES' || 'NO' %><%= 'NO' unless 'YES' %>",
		"<%\n\n\n\n\n\nif @on\n'YES'\nelse\n'NO'\nend\n%>YES",
		"<% [1].each do %>YES<% next %>NO<%= 'NO' %><% end %>YES",
		"<% case 'YES' when 'aYES' %>NO<% when 'YES', 'NO' %>YES<% else %>NO<% end %>",
	} {
		for _, saved := range asSaved(template) {
			checkCoverage(t, withTemplate(saved, "$on = true"), "modules/m/templates/t.erb")
		}
	}
}

func TestCoverageOfFunctions(t *testing.T) {
	const path = "modules/m/lib/puppet/functions/m/f.rb"
	for _, body := range []string{
		"return 'YES' if 'YES'\n'NO'",
		"def unused(aNO) = 'NO'\ndef used(aYES, b = 'YES', c = 'YES') = 'YES'\nused(1)",
		"def used(a = 'NO')\n'YES'\nrescue NOError\n'NO'\nensure\n'YES'\nend\nused(1)",
		"x = 'YES'\nx ||= 'NO'\nx or 'NO'\n\"YES#{x ? 'YES' : 'NO'}YES\"",
		"x = <<~A unless 'YES'\n  NO\nA\n<<~B\n  YES #{'NO' if x}\nB",
		"'NO' while !'YES'\nunused = -> { 'NO' }\n'YES' rescue 'NO'",
		"case 1\nin 1 then 'YES'\nin 'NO' then 'NO'\nend",
	} {
		repo := withFunction(body, "")
		for _, saved := range asSaved(repo[path]) {
			repo[path] = saved
			checkCoverage(t, repo, path)
		}
	}
}
