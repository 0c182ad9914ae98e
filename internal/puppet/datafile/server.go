package datafile

import (
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
)

// Server is a major version of Puppet Server. Each has its own YAML library, and they disagree on some texts.
type Server uint8

const (
	// Server8 has JRuby 9.4, with SnakeYAML Engine.
	Server8 Server = iota
	// Server7 has JRuby 9.3, with SnakeYAML 1.
	Server7
)

// ServerOf returns the server of a major version of Puppet.
func ServerOf(puppetVersion int) Server {
	if puppetVersion == 7 {
		return Server7
	}
	return Server8
}

// HieraOptions are those with which the server reads Hiera's files.
func (s Server) HieraOptions() Options {
	return Options{MarkSecrets: true, KeepSymbols: true, AsHiera: true, Server: s}
}

// HieraJSON reads Hiera's JSON files, which all servers read alike.
var HieraJSON = Parser(trace.DataFile, ParseJSON, Server8.HieraOptions())

var hieraYAML = [...]*files.Parser[*Node]{
	Server8: Parser(trace.DataFile, ParseYAML, Server8.HieraOptions()),
	Server7: Parser(trace.DataFile, ParseYAML, Server7.HieraOptions()),
}

// HieraYAML returns the parser of Hiera's YAML files.
func (s Server) HieraYAML() *files.Parser[*Node] { return hieraYAML[s] }

// Hiera returns the parser that the name of a data file suggests.
func (s Server) Hiera(name string) *files.Parser[*Node] {
	if IsJSON(name) {
		return HieraJSON
	}
	return s.HieraYAML()
}
