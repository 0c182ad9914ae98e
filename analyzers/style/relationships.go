package style

import "puppet-impact/internal/puppet/syntax"

var arrowOnRightOperandLine = &Check{
	Name:    "arrow_on_right_operand_line",
	Summary: "A chaining arrow ends a line",
	Why:     "At the start of the next line, the arrow is seen by whoever reads that resource.",
	Bad:     "Package['app'] ->\nService['app']",
	Good:    "Package['app']\n-> Service['app']",
	run: func(p *pass) {
		for i, arrow := range p.tokens {
			if arrow.Kind != syntax.TokenBefore && arrow.Kind != syntax.TokenNotify {
				continue
			}
			next := p.nextCode(i)
			if next == len(p.tokens) || p.Line(p.tokens[next].Start) == p.Line(arrow.Start) {
				continue
			}
			p.report(arrow, "arrow should be on the right operand's line",
				replace(p.removal(i), ""), insert(p.tokens[next].Start, p.Source(arrow)+" "))
		}
	},
}

// removal returns what to delete with the token i: the blanks before it, or its line if nothing else is there.
func (s *source) removal(i int) syntax.Span {
	first := s.skip(i-1, -1, syntax.TokenSpace) + 1
	if next := s.skip(i+1, 1, syntax.TokenSpace); s.startsLine(i) && s.kindAt(next) == syntax.TokenNewline {
		return spanOf(s.tokens[first].Start, s.tokens[next].End)
	}
	return spanOf(s.tokens[first].Start, s.tokens[i].End)
}

var rightToLeftRelationship = &Check{
	Name:    "right_to_left_relationship",
	Summary: "A chaining arrow points from right to left",
	Why:     "Code is easier to follow when it is written in the order in which it is applied.",
	Bad:     "Service['app'] <- Package['app']",
	Good:    "Package['app'] -> Service['app']",
	run: func(p *pass) {
		for _, token := range p.tokens {
			if token.Kind == syntax.TokenRequire {
				p.report(token, "right-to-left (<-) relationship")
			}
		}
	},
}
