package sarif

import (
	"net/url"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"puppet-impact/internal/output/annotate"
	"puppet-impact/rules"
)

// places turns our locations into SARIF's.
type places struct{ *annotate.Places }

func (p places) location(at rules.Location) *gosarif.Location {
	return gosarif.NewLocationWithPhysicalLocation(
		gosarif.NewPhysicalLocation().WithArtifactLocation(artifact(at.File)).WithRegion(p.region(at)))
}

func (p places) step(step rules.Step, fallback rules.Location) *gosarif.Location {
	if !p.Shows(step.File) {
		step.Location = fallback
	}
	return p.location(step.Location).WithMessage(gosarif.NewTextMessage(plain(annotate.Line(step.Message))))
}

func (p places) region(at rules.Location) *gosarif.Region {
	at = p.Span(at)
	return gosarif.NewSimpleRegion(at.Line, at.EndLine).WithStartColumn(at.Column).WithEndColumn(at.EndColumn)
}

func artifact(file string) *gosarif.ArtifactLocation {
	return gosarif.NewSimpleArtifactLocation((&url.URL{Path: file}).String())
}
