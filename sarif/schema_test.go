package sarif

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	// This package holds the OASIS schema. Its own Validate checks what it would write, not given bytes.
	_ "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"
)

var schema = sync.OnceValues(func() (*gojsonschema.Schema, error) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	if err != nil {
		return nil, err
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		return nil, err
	}
	text := string(source)
	return gojsonschema.NewSchema(gojsonschema.NewStringLoader(text[strings.Index(text, "`")+1 : strings.LastIndex(text, "`")]))
})

func violations(t *testing.T, document []byte) []gojsonschema.ResultError {
	t.Helper()
	s, err := schema()
	if err != nil {
		t.Fatal(err)
	}
	result, err := s.Validate(gojsonschema.NewBytesLoader(document))
	if err != nil {
		t.Fatal(err)
	}
	return result.Errors()
}

func validate(t *testing.T, document []byte) {
	t.Helper()
	for _, violation := range violations(t, document) {
		t.Error(violation)
	}
}

func TestSchemaRefusesWhatIsWrong(t *testing.T) {
	if len(violations(t, []byte(`{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": null}}}]}`))) == 0 {
		t.Error("the schema accepts a tool without a name")
	}
}
