package datafile

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator writes small Hiera files with the things that people type, on purpose and by mistake.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// rarely returns usual, or once in n times one of the others.
func (g generator) rarely(n int, usual string, others ...string) string {
	if g.IntN(n) > 0 {
		return usual
	}
	return g.pick(others...)
}

var (
	ordinaryScalars = strings.Split(`nginx|/etc/app.conf|two words|8080|true|web01.example.com|https://example.com/a?b=c#d|10.0.0.0/8|café|a-b_c`, "|")
	oddScalars      = strings.Fields(`yes No ON off y n ~ null Null nUll 0640 0o17 089 0x1F 0b11 0x 0_ 1_000 1,000 80,443 1, 1.10 1. .5 -.5 +1 1e3 1.0e+3
		1.2.3 1._5 1_0.5 .inf -.INF .NaN . - -- --- ... 22:22 1:2:3 -1:30 12:60 1:30.5 00:11:22:33:44:55 ::1 fe80::1 :sym :"a" :'a' :: a: a:b a::b
		2030-01-15 2030-13-45 2030-02-30 2030-1-5T1:02:03Z 99999999999999999999 -0 -0.0 = << ? ?a -a @a %a %{a} a%{b} *.example.com &a !a !important
		a#b #a a,b a[0] a{b} [a {a a] a} $1$x/y. C:\dir \n it's "a"b 'a'b a"b | > |a >=1.0 <2 ENC[PKCS7,QQ==] ` + "`a` \u00a0a a\u200b \u2028 😀 ٣")
	escapes = strings.Fields(`\n \t \\ \" \/ \0 \a \e \N \_ \L \P \d \. \' \s \x41 \xe9 \xZ \u00e9 \u12 \ud83d\ude00 \ud83d \U0001F600 \Users \$ '' # : %{a}`)
	tags    = strings.Fields(`!!str !!int !!float !!bool !!null !!binary !!map !!seq !!set !!omap ! !local !ruby/sym !ruby/regexp !ruby/object:A !a!b !<a>`)
	// slips are inserted anywhere.
	slips = []string{"\t", "\t", " ", " ", "\n", "\r", ":", ": ", "- ", "#", " #", "'", `"`, ",", "[", "}", "\x7f", "\x1b", "\x00", "\xe9", "\xe2\x82", "\u00a0", "\uFEFF", "\u0085"}
)

func (g generator) file() string {
	text := g.rarely(2, "---\n", "", "", "", "# note\n---\n", "--- # note\n", "---\t\n", "%YAML 1.1\n---\n", "%YAML 1.2\n---\n", "\n\n", "--- \n")
	text += g.rarely(3, "", "base: &a {x: 1, y: 2}\n", "base: &a text\n", "base: &a\n  x: 1\nlist: &b\n- 1\n")
	text += g.mapping(g.rarely(30, "", " ", "  "), 0)
	text += g.rarely(12, "", "...\n", "---\nmore: 1\n", "\t\n", "  \t\n", "# end", "  ", "```\n", "last: 1\n")
	for g.IntN(5) == 0 {
		text = g.slip(text)
	}
	switch g.IntN(20) {
	case 0, 1:
		return strings.ReplaceAll(text, "\n", "\r\n")
	case 2:
		return bom + text
	case 3, 4:
		return strings.TrimSuffix(text, "\n")
	case 5:
		return strings.ReplaceAll(text, "é", "\xe9")
	}
	return text
}

// slip inserts or deletes one character.
func (g generator) slip(text string) string {
	at := g.IntN(len(text))
	if g.IntN(3) == 0 {
		return text[:at] + text[at+1:]
	}
	return text[:at] + g.pick(slips...) + text[at:]
}

func (g generator) lineEnd() string {
	return g.rarely(12, "\n", " \n", " # note\n", " # café\n", "\n\n", "\n# note\n", "\n  \n", "\n   # note\n", "\t\n", "\t# note\n", "#note\n", "\n \t\n", "\n\t# note\n")
}

func (g generator) space() string { return g.rarely(40, " ", "   ", "\t", " \t", "") }

func (g generator) mapping(indent string, depth int) (text string) {
	for range 1 + g.IntN(3-min(depth, 1)) {
		switch g.IntN(40) {
		case 0:
			text += indent + "<<: " + g.pick("*a", "[*a]", "{x: 3}", "[*a, {z: 1}]", "*b") + "\n"
		case 1:
			text += indent + "? " + g.scalar(indent) + "\n" + indent + ":" + g.value(indent, depth)
		default:
			text += indent + g.key() + ":" + g.value(indent, depth)
		}
	}
	return text
}

func (g generator) key() string {
	name := fmt.Sprint(g.pick("app::port", "name", "x"), g.IntN(4))
	return g.rarely(8, name, "'"+name+"'", `"`+name+`"`, ":"+name, name+" ", name+"\t", "*a", "*a ", "&k "+name, g.pick(oddScalars...))
}

// value writes what follows a colon or a dash.
func (g generator) value(indent string, depth int) string {
	properties := g.rarely(10, "", " &a", " &b", " &"+g.pick("a::b", "a.b", "a/b", "a@b", "a-b", "é"), " "+g.pick(tags...))
	inner := indent + g.rarely(8, "  ", " ", "    ", "    ", "\t")
	switch choice := g.IntN(14); {
	case choice < 2 && depth < 3:
		return properties + g.lineEnd() + g.mapping(inner, depth+1)
	case choice < 4 && depth < 3:
		return properties + g.lineEnd() + g.sequence(g.pick(indent, inner), depth+1)
	case choice == 4:
		return properties + g.space() + g.block(inner)
	case choice < 7:
		return properties + g.space() + g.flow(inner, depth) + g.lineEnd()
	case choice == 7:
		return g.rarely(3, properties, " *a", " *b", " *a::b") + g.lineEnd()
	}
	return properties + g.space() + g.scalar(inner) + g.lineEnd()
}

func (g generator) sequence(indent string, depth int) (text string) {
	for range 1 + g.IntN(2) {
		switch g.IntN(8) {
		case 0, 1:
			text += indent + "- " + strings.TrimLeft(g.mapping(indent+"  ", depth+1), " ")
		case 2:
			text += indent + "- - " + g.scalar(indent) + "\n"
		default:
			text += indent + "-" + g.value(indent, depth)
		}
	}
	return text
}

func (g generator) scalar(indent string) string {
	text := g.rarely(3, g.pick(ordinaryScalars...), oddScalars...)
	text += g.rarely(10, "", "\tmore", "\n"+indent+"more", " \n\n"+indent+"more", "\nmore", "\n"+indent+"\tmore", "\\\n"+indent+"more", ": more", " - more")
	switch g.IntN(6) {
	case 0:
		return "'" + text + g.rarely(3, "", escapes...) + "'"
	case 1:
		return `"` + text + g.rarely(2, "", escapes...) + g.rarely(20, "", "\\\t", "\\ ", "\\") + `"`
	}
	return text
}

func (g generator) flow(indent string, depth int) string {
	isMapping := g.IntN(2) == 0
	var entries []string
	for range g.IntN(3) {
		entry := g.scalar(indent)
		if depth < 2 && g.IntN(6) == 0 {
			entry = g.flow(indent, depth+1)
		}
		entry = g.rarely(12, entry, "", "*a", "&b "+entry, g.pick(tags...)+" "+entry)
		if isMapping != (g.IntN(15) == 0) {
			entry = g.rarely(25, "", "? ") + g.key() + ":" + g.space() + entry
		}
		entries = append(entries, entry)
	}
	gap := g.rarely(4, "", " ", " ", "\n"+indent, "\n"+indent, "\n", " # note\n"+indent, "\t")
	text := gap + strings.Join(entries, ","+g.pick(" ", gap)) + g.rarely(10, "", ",") + gap
	if isMapping {
		return "{" + text + "}"
	}
	return "[" + text + "]"
}

func (g generator) block(indent string) string {
	text := g.pick("|", ">") + g.rarely(2, "", "-", "-", "+", "2", "1-", "+2", "0") + g.lineEnd()
	for range g.IntN(4) {
		text += g.rarely(3, indent+"text", "", indent, indent+"  ", indent+"  deeper", indent+"\ttab", indent+"a\tb\t", indent+"# text", indent+"a: b", "\ttab", " less") + "\n"
	}
	return text
}
