package gitfs

import (
	"bytes"
	"cmp"
	"regexp"
	"sync"

	"puppet-impact/internal/base/gitrules"
)

// conversion is how a file differs between what git stores and a checkout.
type conversion struct {
	text textMode
	// crlf says that a checkout of text has CRLF line ends.
	crlf bool
	// ident says that a checkout has the blob's hash in each $Id$.
	ident bool
	// filter and encoding are the values of the attributes filter and working-tree-encoding.
	filter, encoding string
}

// textMode says when git converts a file's line ends.
type textMode uint8

const (
	neverText textMode = iota
	// autoText leaves a file alone if it looks binary, or is stored with carriage returns.
	autoText
	alwaysText
)

// conversionOf follows gitattributes(5). autoCRLF is git's setting of that name.
func conversionOf(attributes map[string]string, autoCRLF bool) conversion {
	valueOf := func(name string) string {
		if value := attributes[name]; value != gitrules.Set && value != gitrules.Unset {
			return value
		}
		return ""
	}
	eol := valueOf("eol")
	c := conversion{crlf: eol == "crlf", ident: attributes["ident"] == gitrules.Set, filter: valueOf("filter")}
	if encoding := valueOf("working-tree-encoding"); !bytes.EqualFold([]byte(encoding), []byte("UTF-8")) {
		c.encoding = encoding
	}
	// crlf is the older name of text.
	switch text := cmp.Or(attributes["text"], attributes["crlf"]); {
	case text == gitrules.Unset:
		c.crlf = false
	case text == "auto":
		c.text = autoText
	case text == gitrules.Set, text == "input", eol == "lf", eol == "crlf":
		c.text = alwaysText
	case autoCRLF:
		c.text = autoText
	}
	return c
}

// opaque names the conversion that only git or a filter's program can make, or is "".
func (c conversion) opaque() string {
	if c.filter == "" && c.encoding != "" {
		return "working-tree-encoding=" + c.encoding
	}
	return c.filter
}

var (
	lf   = []byte("\n")
	crlf = []byte("\r\n")

	identKeyword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$Id(:[^$\n]*)?\$`) })
)

// toCheckout converts what is stored under a hash.
func (c conversion) toCheckout(data []byte, hash Hash) []byte {
	if c.ident {
		data = identKeyword().ReplaceAllLiteral(data, []byte("$Id: "+hash.String()+" $"))
	}
	if c.crlf && (c.text == alwaysText || isPlainText(data)) {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, crlf, lf), lf, crlf)
	}
	return data
}

// toStored converts a file of the working tree. storedWithCRLF tells whether the index has it with CRLF.
func (c conversion) toStored(data []byte, storedWithCRLF func() bool) []byte {
	if c.text != neverText && bytes.Contains(data, crlf) {
		converted := bytes.ReplaceAll(data, crlf, lf)
		if c.text == alwaysText || isPlainText(converted) && !storedWithCRLF() {
			data = converted
		}
	}
	if c.ident {
		data = identKeyword().ReplaceAllLiteral(data, []byte("$Id$"))
	}
	return data
}

// isPlainText reports whether data has no carriage return, and does not look binary: git allows no NUL,
// and one control character for each 128 others.
func isPlainText(data []byte) bool {
	controls := 0
	for _, b := range data {
		switch {
		case b == 0 || b == '\r':
			return false
		case b == 0x7f || b < ' ' && bytes.IndexByte([]byte("\n\t\b\f\x1b"), b) < 0:
			controls++
		}
	}
	return controls <= (len(data)-controls)/128
}
