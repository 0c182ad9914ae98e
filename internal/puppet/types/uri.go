package types

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
)

// URI is a URI, split as Ruby splits it.
type URI struct {
	rich
	// parts has the parts that are present, by the names in uriParts.
	parts  map[string]string
	secret bool
}

var (
	uriParts     = []string{"scheme", "userinfo", "host", "port", "path", "query", "fragment", "opaque"}
	defaultPorts = map[string]string{"http": "80", "https": "443", "ftp": "21", "ldap": "389", "ldaps": "636", "ws": "80"}
	uriText      = lazyPattern(strings.NewReplacer("CHAR", `[\w.~!$&'()*+,;=-]|%[[:xdigit:]]{2}`).Replace(
		`^(?:(?P<scheme>[A-Za-z][A-Za-z\d+.-]*):)?` +
			`(?://(?:(?P<userinfo>(?:CHAR|:)*)@)?(?P<host>\[[[:xdigit:]:.]+\]|(?:CHAR)+)?(?::(?P<port>\d*))?)?` +
			`(?P<path>(?:CHAR|[:@/])*)(?:\?(?P<query>[\x00-"$-\x7f]*))?(?:#(?P<fragment>(?:CHAR|[:@/?])*))?$`))
)

func parseURI(text *value.String) (*URI, error) {
	at := uriText().FindStringSubmatchIndex(text.Text)
	u := &URI{parts: map[string]string{}}
	for i := 1; i < len(at)/2; i++ {
		if at[2*i] >= 0 {
			u.parts[uriText().SubexpNames()[i]] = text.Text[at[2*i]:at[2*i+1]]
		}
	}
	path := u.parts["path"]
	rootless := path != "" && path[0] != '/'
	if at == nil || rootless && u.parts["host"] != "" {
		return nil, fmt.Errorf("bad URI(is not URI?): %s", value.Inspect(text))
	}
	if scheme, ok := u.parts["scheme"]; ok {
		scheme = strings.ToLower(scheme)
		if _, hasHost := u.parts["host"]; !hasHost && scheme == "file" {
			u.parts["host"] = ""
		}
		u.parts["scheme"] = scheme
		if rootless {
			u.parts["opaque"] = path + u.marked("?", "query", "")
			delete(u.parts, "path")
			delete(u.parts, "query")
		}
	}
	return u, nil
}

func newURI(form int, args []value.Value) (value.Value, error) {
	if form == 1 {
		u := &URI{parts: map[string]string{}}
		for _, entry := range args[0].(*value.Hash).Entries {
			u.parts[plainText(entry.Key)] = plainText(entry.Value)
		}
		return parseURI(value.MarkResult(value.Str(u.String()), args...).(*value.String))
	}
	return parseURI(args[0].(*value.String))
}

// resolve returns where a reference leads from u.
func (u *URI) resolve(reference *value.String) (*URI, error) {
	base, baseErr := url.Parse(u.String())
	relative, err := url.Parse(reference.Text)
	if baseErr != nil || err != nil || !base.IsAbs() && !relative.IsAbs() {
		return nil, fmt.Errorf("cannot add %s to the URI %s", value.Inspect(reference), value.Display(u))
	}
	return parseURI(value.MarkResult(value.Str(base.ResolveReference(relative).String()), u, reference).(*value.String))
}

// marked returns a part with its punctuation, or "" if it is absent.
func (u *URI) marked(before, name, after string) string {
	if part, ok := u.parts[name]; ok {
		return before + part + after
	}
	return ""
}

func (u *URI) String() string {
	scheme := u.parts["scheme"]
	authority := u.marked("", "userinfo", "@") + u.parts["host"]
	if port := u.parts["port"]; port != "" && port != defaultPorts[scheme] {
		authority += ":" + port
	}
	if authority != "" || scheme == "file" || scheme == "postgres" {
		authority = "//" + authority
	}
	return u.marked("", "scheme", ":") + u.parts["opaque"] + authority + u.parts["path"] + u.marked("?", "query", "") + u.marked("#", "fragment", "")
}

// Equal implements value.Rich. The case of the host does not count, nor a lone slash as the path.
func (u *URI) Equal(other value.Value) bool {
	o, ok := other.(*URI)
	return ok && every(uriParts, func(name string) bool {
		return value.Eql(u.part(name), o.part(name)) || name == "host" && value.Equal(u.part(name), o.part(name)) ||
			name == "path" && u.parts[name]+o.parts[name] == "/"
	})
}

// Data implements value.Rich.
func (u *URI) Data() value.Value { return tagged("URI", u) }

// IsSecret reports whether the URI comes from a secret.
func (u *URI) IsSecret() bool { return u.secret }

// AsSecret returns the same URI, marked as secret.
func (u *URI) AsSecret() value.Value { return &URI{parts: u.parts, secret: true} }

func (u *URI) part(name string) value.Value {
	text, ok := u.parts[name]
	if name == "port" {
		if text == "" {
			text = defaultPorts[u.parts["scheme"]]
		}
		if port, err := strconv.ParseInt(text, 10, 64); err == nil {
			return value.Int(port)
		}
		return value.Undef
	}
	switch {
	case !ok:
		return value.Undef
	case u.secret:
		return value.SecretStr(text)
	}
	return value.Str(text)
}

func (u *URI) exactType() *uriType {
	t := &uriType{}
	for _, name := range uriParts {
		text := u.parts[name]
		if name == "host" {
			text = strings.ToLower(text)
		}
		if text != "" && !u.secret && (name != "port" || text != defaultPorts[u.parts["scheme"]]) {
			t.parts = append(t.parts, value.Entry{Key: value.Str(name), Value: value.Str(text)})
		}
	}
	return t
}

type uriType struct {
	kind
	parts filter
}

func uriTypeOf(args []value.Value) (value.Type, error) {
	if text, err := one[*value.String](args, "String"); err == nil {
		u, err := parseURI(text)
		if err != nil {
			return nil, err
		}
		return u.exactType(), nil
	}
	hash, err := one[*value.Hash](args, "String or Hash")
	if err != nil {
		return nil, err
	}
	if !newHash(newEnum(append([]string(nil), uriParts...), false), anyType, nil).Accepts(hash) {
		return nil, errors.New("takes only the names of a URI's parts as keys")
	}
	return &uriType{parts: hash.Entries}, nil
}

func (t *uriType) Accepts(v value.Value) bool {
	if u, ok := v.(*URI); ok {
		return t.parts.admits(u.part)
	}
	return mayBeInstance(t, v)
}

// filter narrows a type by what its instances' attributes must match: a type, a pattern or a value.
type filter []value.Entry

func (f filter) admits(attribute func(name string) value.Value) bool {
	return every(f, func(entry value.Entry) bool { return matches(entry.Value, attribute(plainText(entry.Key))) })
}

func (f filter) covers(other filter) bool {
	return every(f, func(entry value.Entry) bool {
		theirs := value.NewHash(other...).Get(entry.Key)
		to, isType := entry.Value.(value.Type)
		if from, ok := theirs.(value.Type); ok && isType {
			return Assignable(to, from)
		}
		return theirs != nil && matches(entry.Value, theirs)
	})
}

func matches(pattern, v value.Value) bool {
	switch pattern := pattern.(type) {
	case value.Type:
		return pattern.Accepts(v)
	case *value.Regexp:
		if s, ok := v.(*value.String); ok {
			matched, err := pattern.Match(s.Text)
			return matched && err == nil
		}
	}
	return value.Equal(pattern, v)
}
