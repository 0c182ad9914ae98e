package catjson

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestReadFileTakesFilesAsTheyAreSaved(t *testing.T) {
	const plain = `{"resources": [{"type": "File", "title": "/a", "parameters": {"content": "Café\n"}}]}` + "\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"bom.json":    "\ufeff" + plain,
		"utf16.JSON":  wide,
		"logged.json": "\x1b[mNotice: Compiled catalog\x1b[0m\r\n" + plain,
		"latin1.pson": strings.Replace(plain, "é", "\xe9", 1),
	} {
		if c, err := ReadFile(name, []byte(text)); err != nil || c.Resources[0].Text("content") != "Café\n" {
			t.Errorf("%s: %v, %v", name, c, err)
		}
	}
}
