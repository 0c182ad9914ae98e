package report

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/output/outline"
	"puppet-impact/rules"
	"puppet-impact/sarif"
)

// File names and content need not be UTF-8.
var jsonOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

func writeJSON(w io.Writer, r *rules.Report, _ Options) error {
	// Scripts that were written before setup_gaps existed look for this among the notes.
	if gap := outline.SetupGap(r); gap != "" {
		withGap := *r
		withGap.Notes = append(slices.Clip(r.Notes), gap)
		r = &withGap
	}
	document := struct {
		Summary string `json:"summary,omitzero"`
		*rules.Report
	}{Report: r}
	if r.Impact != nil {
		document.Summary = outline.Sentence(r)
	}
	return writeIndented(w, document)
}

func writeIndented[T any](w io.Writer, document T) error {
	encoded, err := json.Marshal(document, jsonOptions, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return writeInert(w, encoded)
}

func writeSARIF(w io.Writer, r *rules.Report, options Options) error {
	var encoded bytes.Buffer
	if err := sarif.Write(&encoded, r, options.Version); err != nil {
		return err
	}
	return writeInert(w, encoded.Bytes())
}

// writeInert writes JSON with \u escapes for what JSON allows in a string but a terminal or a CI runner would obey.
func writeInert(w io.Writer, encoded []byte) error {
	out := bufio.NewWriter(w)
	written := 0
	for i := 0; i < len(encoded); {
		r, size := utf8.DecodeRune(encoded[i:])
		command := r == '#' && (bytes.HasPrefix(encoded[i:], []byte("##[")) || bytes.HasPrefix(encoded[i:], []byte("##vso[")))
		if command || r >= unicode.MaxASCII && !unicode.IsGraphic(r) {
			_, _ = out.Write(encoded[written:i]) // Flush returns the error
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(out, `\u%04x`, unit)
			}
			written = i + size
		}
		i += size
	}
	fmt.Fprintf(out, "%s\n", encoded[written:])
	return out.Flush()
}
