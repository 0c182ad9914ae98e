package filesyntax

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// checkSudoers follows the grammar in sudoers(5), for which Go has no parser. Where versions of sudo differ, it takes
// what any of them does. It does not check that aliases are defined, since another file may do that.
func checkSudoers(text string) *Problem {
	var entry strings.Builder
	number := 0
	first := 1
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimRight(line, "\r\n")
		trimmed := strings.TrimRight(line, " \t")
		// A backslash does not continue a comment.
		if endsWithEscape(trimmed) && !(&sudoersParser{rest: line}).atEnd() {
			entry.WriteString(trimmed[:len(trimmed)-1] + " ")
			continue
		}
		entry.WriteString(line)
		parser := sudoersParser{rest: entry.String()}
		if !parser.entry() || !parser.atEnd() {
			return &Problem{Line: first, Cause: "sudo drops the entry, and versions before 1.9.3 then refuse everybody"}
		}
		entry.Reset()
		first = number + 1
	}
	if entry.Len() > 0 {
		return &Problem{Line: number, Cause: "the last line ends in a backslash"}
	}
	return nil
}

// sudoersParser reads one entry, with its continued lines joined. Each method reports whether it found what it is named for.
type sudoersParser struct{ rest string }

type sudoersTokens struct {
	include, defaults, aliasKind, aliasName, name, host, setting, settingValue, option, tag, digest, keyword, program, arguments *regexp.Regexp
}

var sudoersToken = sync.OnceValue(func() *sudoersTokens {
	token := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)`) }
	const quoted = `"(?:\\.|[^"\\])*"`
	return &sudoersTokens{
		include:      token(`@include(?:dir)?\s+\S.*`),
		defaults:     token(`Defaults(?:[:@>!]|\s|$)`),
		aliasKind:    token(`(?:User|Runas|Host|Cmnd|Cmd)_Alias\s`),
		aliasName:    token(`[A-Z][A-Z0-9_]*\b`),
		name:         token(quoted + `|(?:%:?)?#-?\d+|(?:%:)?(?:\\.|[^\s#>!=:,()"\\])+`),
		host:         token(`[[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:./]*|` + quoted + `|(?:\\.|[^\s#>!=:,()"\\])+`),
		setting:      token(`[a-z_0-9]+`),
		settingValue: token(quoted + `|(?:\\.|[^\s#,="\\])+`),
		option:       token(`(?:CWD|CHROOT|TIMEOUT|NOTBEFORE|NOTAFTER|ROLE|TYPE|APPARMOR_PROFILE|PRIVS|LIMITPRIVS)\s*=\s*(?:` + quoted + `|\S+)`),
		tag:          token(`(?:NO)?(?:PASSWD|EXEC|SETENV|LOG_INPUT|LOG_OUTPUT|MAIL|FOLLOW|INTERCEPT)\s*:`),
		digest:       token(`sha(?:224|256|384|512)\s*:\s*[\w+/=]+\s*,?`),
		keyword:      token(`[A-Z][A-Z0-9_]*\b|list\b`),
		program:      token(`sudoedit\b|\^(?:\\.|[^#$\\])*\$|/(?:\\.|[^\s#,:=\\])*`),
		arguments:    token(`\^(?:\\.|[^#$\\])*\$|(?:\\.|[^#,:\\])+`),
	}
})

// take reads a token after any white space, and returns it or "".
func (p *sudoersParser) take(token *regexp.Regexp) string {
	p.rest = strings.TrimLeft(p.rest, " \t")
	found := token.FindString(p.rest)
	p.rest = p.rest[len(found):]
	return found
}

func (p *sudoersParser) has(token *regexp.Regexp) bool { return p.take(token) != "" }

func (p *sudoersParser) sign(text string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " \t"), text)
	return found
}

// atEnd reports whether at most a comment is left. A # before a digit starts a user's number instead.
func (p *sudoersParser) atEnd() bool {
	rest := strings.TrimLeft(p.rest, " \t")
	return rest == "" || rest[0] == '#' && strings.IndexAny(rest[1:], "0123456789") != 0
}

// separated reads one item or more, with a sign between each two.
func (p *sudoersParser) separated(sign string, item func() bool) bool {
	for item() {
		if !p.sign(sign) {
			return true
		}
	}
	return false
}

func (p *sudoersParser) skipNegations() { p.rest = strings.TrimLeft(p.rest, "! \t") }

// list = "!"* token { "," "!"* token }
func (p *sudoersParser) list(token *regexp.Regexp) bool {
	return p.separated(",", func() bool {
		p.skipNegations()
		return p.has(token)
	})
}

// entry = include | defaults | aliases | users privilege { ":" privilege }
func (p *sudoersParser) entry() bool {
	t := sudoersToken()
	if p.atEnd() || p.has(t.include) {
		return true
	}
	if word := p.take(t.defaults); word != "" {
		return p.defaultsScope(word[len(word)-1]) && p.separated(",", p.setting)
	}
	if kind := p.take(t.aliasKind); kind != "" {
		return p.separated(":", func() bool { return p.alias(kind) })
	}
	return p.list(t.name) && p.separated(":", p.privilege)
}

// defaultsScope reads whom or what the settings are for, which the sign after the word Defaults announces.
func (p *sudoersParser) defaultsScope(sign byte) bool {
	t := sudoersToken()
	switch sign {
	case ':', '>':
		return p.list(t.name)
	case '@':
		return p.list(t.host)
	case '!':
		return p.separated(",", func() bool { return p.command(false) })
	}
	return true
}

// setting = "!"* name [ ( "=" | "+=" | "-=" ) value ]
func (p *sudoersParser) setting() bool {
	p.skipNegations()
	if !p.has(sudoersToken().setting) {
		return false
	}
	return !slices.ContainsFunc([]string{"=", "+=", "-="}, p.sign) || p.has(sudoersToken().settingValue)
}

// alias = NAME "=" ( users | hosts | commands )
func (p *sudoersParser) alias(kind string) bool {
	t := sudoersToken()
	if name := p.take(t.aliasName); name == "" || name == "ALL" || !p.sign("=") {
		return false
	}
	switch kind[0] {
	case 'H':
		return p.list(t.host)
	case 'C':
		return p.separated(",", func() bool { return p.command(true) })
	}
	return p.list(t.name)
}

// privilege = hosts "=" grant { "," grant }
func (p *sudoersParser) privilege() bool {
	return p.list(sudoersToken().host) && p.sign("=") && p.separated(",", p.grant)
}

// grant = [ "(" runAs ] option* tag* command
func (p *sudoersParser) grant() bool {
	if p.sign("(") && !p.runAs() {
		return false
	}
	p.skipAll(sudoersToken().option)
	p.skipAll(sudoersToken().tag)
	return p.command(true)
}

func (p *sudoersParser) skipAll(token *regexp.Regexp) {
	for found := true; found; {
		found = p.has(token)
	}
}

// runAs = [ users ] [ ":" [ groups ] ] ")"
func (p *sudoersParser) runAs() bool {
	names := sudoersToken().name
	if p.sign(":") {
		return p.sign(")") || p.list(names) && p.sign(")")
	}
	if p.sign(")") {
		return true
	}
	return p.list(names) && (!p.sign(":") || p.list(names)) && p.sign(")")
}

// command = digest* "!"* ( ALIAS | program [ arguments ] )
func (p *sudoersParser) command(takesArguments bool) bool {
	t := sudoersToken()
	p.skipAll(t.digest)
	p.skipNegations()
	if p.has(t.keyword) {
		return true
	}
	if !p.has(t.program) {
		return false
	}
	if takesArguments {
		p.take(t.arguments)
	}
	return true
}
