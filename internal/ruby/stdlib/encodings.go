package stdlib

import (
	"encoding/base64"
	"html"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// basicEntity matches the entities that Ruby knows.
var basicEntity = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&(?:amp|lt|gt|quot|apos|#\d+|#[xX][[:xdigit:]]+);`) })

func defineEncodings() (cgi, erb *ruby.Class) {
	defineBase64()
	escapeHTML := func(c native.Call) ruby.Value {
		return ruby.NewString(strings.ReplaceAll(html.EscapeString(c.ToS(c.Args[0]).Text()), "&#34;", "&quot;"))
	}
	cgi = native.Class(ruby.ObjectClass, "CGI", ruby.ObjectClass)
	native.Static(cgi, "escapeHTML escape_html", 1, 1, escapeHTML)
	native.Static(cgi, "escape", 1, 1, func(c native.Call) ruby.Value {
		return ruby.NewString(url.QueryEscape(c.Text(0)))
	})
	native.Static(cgi, "unescape", 1, 1, func(c native.Call) ruby.Value {
		return c.Call(c.Const("URI::DEFAULT_PARSER"), "unescape", ruby.NewString(strings.ReplaceAll(c.Text(0), "+", " ")))
	})
	native.Static(cgi, "unescapeHTML unescape_html", 1, 1, func(c native.Call) ruby.Value {
		return ruby.NewString(basicEntity().ReplaceAllStringFunc(c.Text(0), html.UnescapeString))
	})
	erb = native.Class(ruby.ObjectClass, "ERB", ruby.ObjectClass)
	defineERB(erb)
	util := native.Module(erb, "Util")
	native.ModuleFunction(util, "html_escape h", 1, 1, escapeHTML)
	native.ModuleFunction(util, "url_encode u", 1, 1, func(c native.Call) ruby.Value {
		return ruby.NewString(strings.ReplaceAll(url.QueryEscape(c.ToS(c.Args[0]).Text()), "+", "%20"))
	})
	return cgi, erb
}

func defineBase64() {
	module := native.Module(ruby.ObjectClass, "Base64")
	for name, format := range map[string]string{"": "m", "strict_": "m0"} {
		native.ModuleFunction(module, name+"encode64", 1, 1, func(c native.Call) ruby.Value {
			return c.Call(ruby.NewArray(c.Args[0]), "pack", ruby.NewString(format))
		})
		native.ModuleFunction(module, name+"decode64", 1, 1, func(c native.Call) ruby.Value {
			return c.Call(c.Args[0], "unpack1", ruby.NewString(format))
		})
	}
	native.ModuleFunction(module, "urlsafe_encode64", 1, 2, func(c native.Call) ruby.Value {
		encoding := base64.URLEncoding
		if !c.Flag("padding", true) {
			encoding = base64.RawURLEncoding
		}
		return ruby.NewString(encoding.EncodeToString([]byte(c.Text(0))))
	})
	native.ModuleFunction(module, "urlsafe_decode64", 1, 1, func(c native.Call) ruby.Value {
		text := strings.NewReplacer("-", "+", "_", "/").Replace(c.Text(0))
		if !strings.HasSuffix(text, "=") {
			text += strings.Repeat("=", -len(text)&3)
		}
		return c.Call(module, "strict_decode64", ruby.NewString(text))
	})
}
