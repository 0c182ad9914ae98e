package datafile

import (
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a file that a user saved without its byte order mark, also from the UTF-16 that
// PowerShell's > writes. Other bytes stay as they are.
func Text(data []byte) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(encoding.Nop.NewDecoder()), string(data))
	return text, err
}
