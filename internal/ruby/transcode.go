package ruby

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// foreignEncodings are those that UTF-8 text can be turned into. The result is held as bytes.
var foreignEncodings = map[string]encoding.Encoding{
	"ISO-8859-1":   charmap.ISO8859_1,
	"WINDOWS-1252": charmap.Windows1252,
	"UTF-16LE":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"UTF-16BE":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

func isASCIIName(name string) bool {
	return strings.EqualFold(name, "US-ASCII") || strings.EqualFold(name, "ASCII")
}

// transcode is String#encode from UTF-8 to ASCII or to a foreign encoding. It returns nil for any other conversion.
func transcode(c stringCall, options *Hash) *String {
	if len(c.args) != 1 || c.self.binary || !is[*String](c.args[0]) {
		return nil
	}
	name := strings.ToUpper(c.text(0))
	if foreign := foreignEncodings[name]; foreign != nil && options.Len() == 0 {
		text, err := foreign.NewEncoder().String(c.self.Text())
		if err != nil {
			c.Raise(EncodingError, "the text has no form in %s", name)
		}
		s := c.withText(c.self, text)
		s.binary = s.binary || text != c.self.Text()
		return s
	}
	if !isASCIIName(name) {
		return nil
	}
	mark := "?"
	if given := options.Get(c.VM, Symbol("replace")); given != nil {
		mark = c.AsText(given)
	}
	c.spendProduct(len(c.self.text), len(mark), bytesPerStep)
	var text strings.Builder
	for _, r := range c.self.Text() {
		switch {
		case r < 0x80:
			text.WriteRune(r)
		case options.Get(c.VM, Symbol("undef")) == Symbol("replace"):
			text.WriteString(mark)
		default:
			c.Raise(EncodingError, "the text has no form in %s", name)
		}
	}
	return c.withText(c.self, text.String())
}
